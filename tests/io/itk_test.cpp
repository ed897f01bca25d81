// ITK's own readers are the second opinion, on what voxql reads by itself and on what it writes.
#include "support/itk_prelude.hpp"

#include <itkBMPImageIO.h>
#include <itkGDCMImageIO.h>
#include <itkJPEGImageIO.h>
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>
#include <itkTIFFImageIO.h>
#include <itkVersion.h>

#include <random>

#include "checks.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

itk::ImageIOBase::Pointer itkReaderFor(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  if (extension == ".bmp") return itk::BMPImageIO::New();
  if (extension == ".jpg") return itk::JPEGImageIO::New();
  if (extension == ".png") return itk::PNGImageIO::New();
  if (extension == ".tif") return itk::TIFFImageIO::New();
  if (extension == ".dcm") return itk::GDCMImageIO::New();
  if (extension == ".nrrd" || extension == ".nhdr") return itk::NrrdImageIO::New();
  if (extension == ".mha" || extension == ".mhd") return itk::MetaImageIO::New();
  return itk::NiftiImageIO::New();
}

/// The same bytes, and the same geometry on the axes that ITK gives.
void checkSameAsItk(const std::filesystem::path& path) {
  INFO(path.filename().string());
  itk::Object::GlobalWarningDisplayOff();
  const auto io = itkReaderFor(path);
  io->SetFileName(path);
  io->ReadImageInformation();
  const unsigned rank = io->GetNumberOfDimensions();
  REQUIRE(rank <= 3);
  itk::ImageIORegion region(rank);
  Grid grid{static_cast<int>(rank)};
  for (unsigned axis = 0; axis < rank; ++axis) {
    region.SetSize(axis, grid.size[axis] = io->GetDimensions(axis));
    grid.spacing[axis] = io->GetSpacing(axis);
    grid.origin[axis] = io->GetOrigin(axis);
    for (unsigned row = 0; row < rank; ++row) grid.direction[3 * row + axis] = io->GetDirection(axis)[row];
  }
  io->SetIORegion(region);
  std::vector<std::byte> voxels(io->GetImageSizeInBytes());
  io->Read(voxels.data());

  const Image image = readImage(path).image;
  checkSameGeometry(image.grid(), grid.squeezed());
  CHECK(image.channels() == io->GetNumberOfComponents());
  CHECK(std::ranges::equal(voxels, std::span(image.data(), image.byteCount())));
}

/// The sform of a turn by the unit quaternion with these last three parts.
Values sformOfTurn(const Values& turn, const Values& pixdim) {
  const double b = turn[0], c = turn[1], d = turn[2], a = std::sqrt(1 - b * b - c * c - d * d);
  Values sform{a * a + b * b - c * c - d * d, 2 * (b * c - a * d),           2 * (b * d + a * c),           turn[3],
               2 * (b * c + a * d),           a * a + c * c - b * b - d * d, 2 * (c * d - a * b),           turn[4],
               2 * (b * d - a * c),           2 * (c * d + a * b),           a * a + d * d - b * b - c * c, turn[5]};
  for (std::size_t at = 0; at < sform.size(); ++at) {
    if (at % 4 < 3) sform[at] *= pixdim[at % 4 + 1] * (at % 4 == 2 ? pixdim[0] : 1);
  }
  return sform;
}

}  // namespace

TEST_CASE("NIfTI voxels are ITK's, in every type and byte order") {
  const Scratch scratch;
  for (const Sample& sample : allSamples()) {
    if (sample.name.find("-v1") != std::string::npos) checkSameAsItk(place(scratch, sample));
  }
  for (const char* name : {"packed.nii.gz", "members.nii.gz", "extension.nii", "scaled.nii", "nan-slope.nii",
                           "flat.nii", "coronal.nii", "rgb.nii", "rgba.nii", "vector.nii", "pair.hdr", "analyze.hdr"}) {
    checkSameAsItk(place(scratch, sampleNamed(name)));
  }
  const Values large = scaledValues(pattern(60, 100'003), 20'001);
  checkSameAsItk(scratch.write(
      "rounding.nii", NiftiFile{.datatype = 8, .voxels = little<std::int32_t>(large), .scaling = {0.37, 0.1}}.bytes()));
}

TEST_CASE("NIfTI geometry is ITK's, where a file has one form or its two agree") {
  const Scratch scratch;
  std::mt19937 random(1);
  const auto draw = [&](double size) { return std::uniform_real_distribution(-size, size)(random); };
  const auto drawTurn = [&] { return Values{draw(0.55), draw(0.55), draw(0.55), draw(90), draw(90), draw(90)}; };
  for (int round = 0; round < 6; ++round) {
    for (const Values& codes : std::vector<Values>{{0, 0}, {1, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 1}, {2, 4}}) {
      INFO("round ", round, ", codes ", codes[0], " and ", codes[1]);
      NiftiFile file{.pixdim = {round % 2 == 0 ? 1.0 : -1, 2 + draw(1), 2 + draw(1), 2 + draw(1)},
                     .codes = codes,
                     .quaternion = drawTurn()};
      file.sform = sformOfTurn(codes[0] > 0 && codes[1] > 0 ? file.quaternion : drawTurn(), file.pixdim);
      checkSameAsItk(scratch.write("turned.nii", file.bytes()));
    }
  }
}

TEST_CASE("the other formats give what ITK gives, where ITK reads them") {
  const Scratch scratch;
  for (const char* name :
       {"raw.nrrd",        "gzip.nrrd",    "ascii.nrrd",   "rgb.nrrd",  "planes.nrrd", "list.nhdr", "raw.mha",
        "big.mha",         "apart.mhd",    "numbered.mhd", "24.bmp",    "8.bmp",       "grey.jpg",  "colour.jpg",
        "progressive.jpg", "inches.jpg",   "pages.tif",    "rgb.tif",   "type8.tif",   "16.png",    "palette.png",
        "scale.png",       "explicit.dcm", "implicit.dcm", "white.dcm", "planes.dcm"}) {
    checkSameAsItk(place(scratch, sampleNamed(name)));
  }
  // The candidates for 5.4.0, of which conda-forge has one, extend the sign of such pixels wrongly.
  if (itk::Version::GetITKVersion() != std::string("5.4.0")) checkSameAsItk(place(scratch, sampleNamed("12-bit.dcm")));
}

TEST_CASE("the geometry of a text header is ITK's") {
  const Scratch scratch;
  for (const std::string fields : {
           "space: RAS\nspace directions: (0,1.2,1.6) (-3,0,0) (0,-0.4,0.3)\nspace origin: (1, -2, 3e1)",
           "space: left-posterior-superior\nspace directions: (0,0,2) (-1,0,0) (0,3,0)",
           "space: scanner-xyz\nspace directions: (0,0,2) (-1,0,0) (0,3,0)\nspace origin: (4,5,6)",
           "spacings: 0.5 nan 3",
           "spacings: 0.5 2 3\naxis mins: 1 2 3\ncenterings: cell node ???",
       }) {
    INFO(fields);
    const std::string start = "NRRD0004\ntype: unsigned char\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n";
    checkSameAsItk(scratch.write("a.nrrd", start + fields + "\n\n12345678"));
  }
  for (const std::string fields : {
           "ElementSize = 0.5 2 3\nPosition = 1 2 3\nOrientation = 0 1 0 0 0 1 1 0 0",
           "ElementSpacing = 0.5 2 3\nElementSize = 4 4 4\nOrigin = 1 2 3\nRotation = 0 0.6 0.8 1 0 0 0 0.8 -0.6",
       }) {
    INFO(fields);
    const std::string start = "ObjectType = Image\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\n";
    checkSameAsItk(scratch.write("a.mha", start + fields + "\nElementDataFile = LOCAL\n12345678"));
  }
}

TEST_CASE("ITK reads the same from a saved picture or TIFF") {
  using enum VoxelType;
  const Scratch scratch;
  const std::tuple<const char*, VoxelType, int> cases[] = {
      {"a.png", uint8, 1}, {"a.png", uint16, 2}, {"a.png", uint8, 3},   {"a.png", uint16, 4},
      {"a.jpg", uint8, 1}, {"a.jpg", uint8, 3},  {"a.bmp", uint8, 1},   {"a.bmp", uint8, 3},
      {"a.tif", uint8, 4}, {"a.tif", int16, 1},  {"a.tif", float32, 1}, {"a.tif", uint16, 3},
  };
  for (const auto& [name, type, channels] : cases) {
    const bool isBmp = std::string_view(name) == "a.bmp";
    const Grid grid = isBmp ? Grid::plane(5, 4) : Grid{2, {5, 4, 1}, {0.5, 2, 1}};
    writeImage(scratch / name, imageOf(pattern(20 * channels, type == uint8 ? 256 : 30'000), grid, type));
    checkSameAsItk(scratch / name);
    checkSameGeometry(readImage(scratch / name).image.grid(), grid);
  }
  const Image strips = imageOf(pattern(1'200'000), Grid::volume(1000, 300, 4), float32);
  writeImage(scratch / "a.tif", strips);
  checkSameAsItk(scratch / "a.tif");
  CHECK(valuesOf(readImage(scratch / "a.tif").image) == valuesOf(strips));
}

TEST_CASE("ITK reads the same from a saved volume") {
  const Scratch scratch;
  const std::array<double, 9> turned{0, 0.6, 0.8, 1, 0, 0, 0, -0.8, 0.6};
  for (const Grid& grid :
       {Grid{3, {5, 4, 3}, {0.5, 2, 3}, {-1, 2, 3.5}, turned}, Grid{2, {10, 6, 1}, {0.5, 2, 3}, {1, 2, 3}, turned},
        Grid{2, {10, 6, 1}, {0.5, 2, 1}, {1, 2, 0}}}) {
    for (const char* name : {"a.nii.gz", "a.hdr", "a.nrrd", "a.nhdr", "a.mha", "a.mhd"}) {
      for (const auto& [type, count] :
           {std::pair{VoxelType::int16, 60}, {VoxelType::uint8, 180}, {VoxelType::float32, 240}}) {
        // ITK takes a NIfTI slice of vectors as flat, wherever it lies.
        const bool isNifti = std::string_view(name) == "a.nii.gz" || std::string_view(name) == "a.hdr";
        if (isNifti && type == VoxelType::float32 && grid.dimension == 2 && grid.origin[2] != 0) continue;
        writeImage(scratch / name, imageOf(pattern(count), grid, type));
        checkSameAsItk(scratch / name);
      }
    }
  }
}
