// What a file says beyond its voxels: its place, its units, and what its channels and pages are.
#include <tiff.h>

#include <numeric>
#include <random>

#include "checks.hpp"
#include "io/read_image.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

Image imageOfSample(const std::string& name) {
  const Scratch scratch;
  return readImage(place(scratch, sampleNamed(name))).image;
}

}  // namespace

TEST_CASE("a header is announced once, and is that of the image") {
  for (const Sample& sample : allSamples()) {
    INFO(sample.name);
    const Scratch scratch;
    std::vector<Image> headers;
    const Image image =
        io::readImage(place(scratch, sample), {}, [&](const Image& header) { headers.push_back(header); }).image;
    REQUIRE(headers.size() == 1);
    const auto facts = [](const Image& of) {
      const ImageNotes& notes = of.notes();
      return std::tuple(of.data(), of.grid(), of.type(), of.channels(), of.frames(), notes.placed, notes.sform,
                        notes.qform, notes.hasColours, notes.paletteIndices);
    };
    CHECK((facts(headers.front()) == facts(image)));
  }
}

TEST_CASE("a file has a place only if it states one") {
  for (const char* name : {"turned.nii", "sheared.nii", "raw.nrrd", "raw.mha", "labels.mgz"}) {
    CHECK_MESSAGE(imageOfSample(name).notes().placed.value_or(false), std::string(name));
  }
  for (const char* name : {"plain.nii", "analyze.hdr", "crlf.nrrd", "edited.mha", "scale.png", "planes.ome.tif"}) {
    CHECK_MESSAGE(!imageOfSample(name).notes().placed.value_or(true), std::string(name));
  }
}

TEST_CASE("stains and more than four channels are not colours") {
  for (const char* name : {"hyperstack.tif", "planes.ome.tif", "axes.tif", "mixed.nrrd", "vector-series.nii"}) {
    CHECK_MESSAGE(!imageOfSample(name).notes().hasColours, std::string(name));
  }
  for (const char* name : {"rgb.tif", "signed.tif", "grey-alpha.png", "vector.nii", "rgb.nrrd"}) {
    CHECK_MESSAGE(imageOfSample(name).notes().hasColours, std::string(name));
  }
}

TEST_CASE("a picture with a palette keeps its indices") {
  for (const char* name : {"palette.png", "significant-palette.png", "palette.tif", "4.bmp", "8.bmp"}) {
    const Image image = imageOfSample(name);
    REQUIRE(image.notes().paletteIndices);
    CHECK(valuesOf(*image.notes().paletteIndices) == pattern(20, 16));
    CHECK(image.notes().paletteIndices->grid() == image.grid());
  }
  CHECK(!imageOfSample("rgb.png").notes().paletteIndices);
}

TEST_CASE("a NIfTI file's place is its sform, else its qform, and its spacing is its pixdim") {
  const Scratch scratch;
  const Values sform{0, 0, 3, 1, 0.5, 0, 0, 2, 0, 2, 0, 3};
  const Grid bySform{3, {5, 4, 3}, {0.5, 2, 3}, {-1, -2, 3}, {0, 0, -1, -1, 0, 0, 0, 1, 0}};
  const Grid byQform{3, {5, 4, 3}, {0.5, 2, 3}, {-4, -5, 6}, {-1, 0, 0, 0, -1, 0, 0, 0, 1}};
  const auto read = [&](const Values& codes, const Values& matrix) {
    const NiftiFile file{.codes = codes, .quaternion = {0, 0, 0, 4, 5, 6}, .sform = matrix};
    return readImage(scratch.write("a.nii", file.bytes()));
  };
  for (const Values& codes : std::vector<Values>{{1, 2}, {2, 4}, {4, 1}}) {
    const LoadedImage loaded = read(codes, sform);
    checkOneWarning(loaded.warnings, scratch / "a.nii", "disagree");
    checkSameGeometry(loaded.image.grid(), bySform);
    checkSameGeometry(loaded.image.notes().qform.grid, byQform);
  }
  checkSameGeometry(read({1, 0}, sform).image.grid(), byQform);
  CHECK(read({1, 0}, sform).warnings.empty());
  CHECK(read({1, 2}, {0.5, 0, 0, 4, 0, 2, 0, 5, 0, 0, 3, 6}).warnings.empty());
  checkOneWarning(read({1, 2}, {0.5, 0, 0, 4.1, 0, 2, 0, 5, 0, 0, 3, 6}).warnings, scratch / "a.nii", "disagree");
  checkOneWarning(read({1, 2}, Values(12)).warnings, scratch / "a.nii", "sform is not valid");
  checkSameGeometry(read({1, 2}, Values(12)).image.grid(), byQform);

  const LoadedImage stretched = read({0, 2}, {1, 0, 0, 4, 0, 2, 0, 5, 0, 0, 3, 6});
  checkOneWarning(stretched.warnings, scratch / "a.nii", "pixdim");
  checkSameGeometry(stretched.image.grid(), {3, {5, 4, 3}, {0.5, 2, 3}, {-4, -5, 6}, {-2, 0, 0, 0, -1, 0, 0, 0, 1}});
}

TEST_CASE("a NIfTI save has its source's codes, forms and unit, also close to a half turn") {
  const Scratch scratch;
  std::mt19937 random(1);
  const auto draw = [&](double size) { return std::uniform_real_distribution(-size, size)(random); };
  const auto floatsAt = [](const std::string& file, std::size_t offset, std::size_t count) {
    std::vector<float> numbers(count);
    file.copy(reinterpret_cast<char*>(numbers.data()), count * sizeof(float), offset);
    return numbers;
  };
  for (int round = 0; round < 60; ++round) {
    INFO("round ", round);
    Values quaternion{draw(1), draw(1), draw(1), draw(90), draw(90), draw(90)};
    const double real = round % 5 == 0 ? 0 : std::pow(0.2, round % 5);
    const double factor = std::sqrt(1 - real * real) / std::hypot(quaternion[0], quaternion[1], quaternion[2]);
    for (std::size_t at = 0; at < 3; ++at)
      quaternion[at] *= round % 5 == 0 ? std::copysign(factor, quaternion[at]) : factor;
    NiftiFile file{.pixdim = {round % 2 == 0 ? 1.0 : -1, 0.5, 2, 3},
                   .units = 1.0 + round % 3,
                   .codes = {1.0 + round % 4, static_cast<double>(round % 7 % 5)},
                   .quaternion = quaternion,
                   .sform = Values(12)};
    for (double& entry : file.sform) entry = draw(3);
    const std::string source = file.bytes();
    writeImage(scratch / "saved.nii", readImage(scratch.write("a.nii", source)).image);
    const std::string saved = contentsOf(scratch / "saved.nii");
    CHECK(saved[123] == source[123]);
    CHECK(saved.substr(252, 4) == source.substr(252, 4));
    CHECK(floatsAt(saved, 76, 4) == floatsAt(source, 76, 4));
    CHECK(near(floatsAt(saved, 256, 6), floatsAt(source, 256, 6), real == 0 ? 2e-7 : 0));
    if (file.codes[1] > 0) CHECK(floatsAt(saved, 280, 12) == floatsAt(source, 280, 12));
  }
  for (const char* unplaced : {"plain.nii", "8.png"}) {
    writeImage(scratch / "saved.nii", imageOfSample(unplaced));
    CHECK(contentsOf(scratch / "saved.nii").substr(252, 4) == std::string(4, '\0'));
  }
}

TEST_CASE("an MGH header gives the centre of the volume, in RAS space") {
  checkSameGeometry(imageOfSample("labels.mgz").grid(),
                    {3, {5, 4, 3}, {0.5, 2, 3}, {-11.25, -15.5, 34}, {1, 0, 0, 0, 0, -1, 0, -1, 0}});
}

TEST_CASE("a NRRD slice has its own normal, and each coordinate its own unit") {
  const Scratch scratch;
  const std::string nrrd =
      "NRRD0005\ntype: uchar\nencoding: raw\ndimension: 2\nsizes: 2 2\nspace: LPS\nspace origin: (1,2,3)\n"
      "space directions: (0.5,0,0) (0,0.3,4000)\nspace units: \"millimeter\" \"cm\" \"microns\"\n\n1234";
  checkSameGeometry(readImage(scratch.write("a.nrrd", nrrd)).image.grid(),
                    {2, {2, 2, 1}, {0.5, 5, 1}, {1, 20, 0.003}, {1, 0, 0, 0, 0.6, -0.8, 0, 0.8, 0.6}});
}

TEST_CASE("every orientation of a TIFF is set upright, with its spacing") {
  const Scratch scratch;
  Values stored(20);
  std::iota(stored.begin(), stored.end(), 0);
  // Which stored pixels are at the top left, to the right of that, and below it.
  const Values corners[] = {{0, 1, 5}, {4, 3, 9},    {19, 18, 14}, {15, 16, 10},
                            {0, 5, 1}, {15, 10, 16}, {19, 14, 18}, {4, 9, 3}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    INFO("orientation ", orientation);
    const std::string file = describedTiff("", stored, VoxelType::uint8, {{TIFFTAG_ORIENTATION, orientation}});
    const Image image = readImage(scratch.write("a.tif", file)).image;
    checkSameGeometry(image.grid(),
                      orientation < 5 ? Grid{2, {5, 4, 1}, {0.5, 2, 1}} : Grid{2, {4, 5, 1}, {2, 0.5, 1}});
    const Values upright = valuesOf(image);
    CHECK(Values{upright[0], upright[1], upright[image.grid().size[0]]} == corners[orientation - 1]);
    CHECK(std::ranges::is_permutation(upright, stored));
  }
}

TEST_CASE("what is assumed, or left out, gets a warning") {
  const Scratch scratch;
  const auto ome = [](const std::string& pixels) {
    return describedTiff(R"(<OME UUID="urn:1"><Image><Pixels )" + pixels + "</Pixels></Image></OME>");
  };
  const std::pair<std::string, const char*> cases[] = {
      {sampleNamed("inches.jpg").bytes, "--spacing"},
      {describedTiff("", pattern(20), VoxelType::uint8, {{TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH}}), "20 dpi"},
      {describedTiff("ImageJ=1\nspacing=3\n"), "no unit"},
      {describedTiff("ImageJ=1\nunit=ticks\n"), "\"ticks\""},
      {describedTiff("ImageJ=1\ncf=7\nc0=1\nc1=2\n"), "not applied"},
      {ome(R"(SizeZ="4" PhysicalSizeX="1" PhysicalSizeY="1">)"), "axis 3 is missing"},
      {ome(R"(SizeZ="3">)"), "3 of its 4 pages"},
      {ome(R"(SizeZ="4" SizeC="2"><TiffData PlaneCount="4"><UUID>urn:2</UUID></TiffData>)"
           R"(<TiffData FirstC="1" PlaneCount="4"><UUID FileName="odd">urn:3</UUID></TiffData>)"),
       "only 1, 4 and 1 of the 2 channels"},
      {ome(R"(ID="{"a"}">)"), "not valid XML"},
      {describedTiff(R"(<OME><BinaryOnly MetadataFile="a.companion.ome"/></OME>)"), "another file"},
      {mghFile({2, 2, 2, 1}, 0, "12345678", {}), "no place"},
      {"NRRD0005\ntype: uchar\nencoding: raw\ndimension: 2\nsizes: 2 2\nunits: \"ells\" \"ells\"\n\n1234", "\"ells\""},
  };
  for (const auto& [bytes, cause] : cases) {
    const auto path = scratch.write("odd", bytes);
    checkOneWarning(readImage(path).warnings, path, cause);
  }
}
