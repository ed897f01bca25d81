#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "checks.hpp"
#include "io/read_image.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

/// Collects what is written to standard output and standard error while `action` runs.
template <typename Action>
std::string printedBy(Action action) {
  const Scratch scratch;
  const auto log = scratch / "log";
  std::fflush(nullptr);
  const std::array kept{::dup(STDOUT_FILENO), ::dup(STDERR_FILENO)};
  const int file = ::creat(log.c_str(), 0600);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(file, stream);
  action();
  std::fflush(nullptr);
  ::dup2(kept[0], STDOUT_FILENO);
  ::dup2(kept[1], STDERR_FILENO);
  for (const int descriptor : {file, kept[0], kept[1]}) ::close(descriptor);
  return contentsOf(log);
}

/// Whether a read is refused with the file's name, or warns, or gives the sample's own voxels.
bool isNeverSilentlyWrong(const std::filesystem::path& path, const Sample& sample) {
  bool right = false;
  const std::string error = errorOf([&] {
    const LoadedImage loaded = readImage(path);
    right = !loaded.warnings.empty() || near(valuesOf(loaded.image), sample.values, sample.tolerance);
  });
  return right || error.find(path.string()) != std::string::npos;
}

std::string withFlippedBit(std::string bytes, std::size_t at) {
  bytes[at] = static_cast<char>(bytes[at] ^ 4);
  return bytes;
}

}  // namespace

TEST_CASE("every kind of file gives its voxels and its spacing, in the allocator's memory") {
  for (const Sample& sample : allSamples()) {
    INFO(sample.name);
    const Scratch scratch;
    std::vector<Image> allocated;
    const ImageAllocator allocate = [&](const Grid& grid, VoxelType type, int channels) {
      return std::shared_ptr<std::byte>(allocated.emplace_back(grid, type, channels).data(), [](std::byte*) {});
    };
    LoadedImage loaded;
    std::string error;
    CHECK(printedBy([&] { error = errorOf([&] { loaded = readImage(place(scratch, sample), allocate); }); }) == "");
    CHECK(error == "");
    if (!error.empty()) continue;
    const Grid& grid = loaded.image.grid();
    CHECK(grid.size == sample.size);
    CHECK(grid.dimension == (sample.size[2] == 1 ? 2 : 3));
    for (int axis = 0; axis < grid.dimension; ++axis)
      CHECK(grid.spacing[axis] / sample.spacing[axis] == doctest::Approx(1));
    CHECK(loaded.image.channels() == sample.channels);
    CHECK(near(valuesOf(loaded.image), sample.values, sample.tolerance));
    CHECK(loaded.warnings.size() == (sample.name == "white.dcm" || sample.name == "inches.jpg" ? 1 : 0));
    CHECK(loaded.image.frames() == sample.frames);
    std::vector files{scratch / sample.name};
    for (const auto& [name, bytes] : sample.beside) files.push_back(scratch / name);
    CHECK(std::ranges::is_permutation(loaded.files, files));
    CHECK(io::outlineOfLoad(scratch / sample.name).files == loaded.files);
    REQUIRE(allocated.size() == (sample.frames == 1 ? 1 : 0));
    if (allocated.empty()) continue;
    CHECK(allocated.front().data() == loaded.image.data());
    CHECK(allocated.front().grid() == grid);
    CHECK(allocated.front().type() == loaded.image.type());
  }
}

TEST_CASE("a file that is cut at any byte is never read wrongly, and no library prints") {
  for (const Sample& sample : allSamples()) {
    if (sample.name.starts_with("type") && !sample.name.starts_with("type3")) continue;
    // Voxels that are placed from the end of their file cannot show a cut.
    if (sample.name == "tail.nhdr") continue;
    const Scratch scratch;
    const auto path = place(scratch, sample);
    Files files = sample.beside;
    files[sample.name] = sample.bytes;
    for (const auto& file : files) {
      INFO(sample.name, ", cutting ", file.first);
      std::string wrongAt;
      CHECK(printedBy([&] {
              for (std::size_t size = file.second.size(); size-- > 0;) {
                std::filesystem::resize_file(scratch / file.first, size);
                if (!isNeverSilentlyWrong(path, sample)) wrongAt += " " + std::to_string(size);
              }
            }) == "");
      CHECK(wrongAt == "");
      scratch.write(file.first, file.second);
    }
  }
}

TEST_CASE("a cut file is refused as truncated") {
  const Scratch scratch;
  for (const char* name :
       {"plain.nii",  "packed.nii.gz", "members.nii.gz", "raw.nrrd",  "gzip.nrrd",    "bzip2.nrrd",   "ascii.nrrd",
        "hex.nrrd",   "raw.mha",       "zlib.mha",       "8.png",     "grey.jpg",     "24.bmp",       "rle8.bmp",
        "binary.ppm", "labels.mgz",    "ascii.pgm",      "pages.tif", "explicit.dcm", "coded-rle.dcm"}) {
    const std::string& bytes = sampleNamed(name).bytes;
    checkRefused(scratch.write(name, bytes.substr(0, bytes.size() - 7)), "truncated");
  }
}

TEST_CASE("a bad checksum is refused") {
  const Scratch scratch;
  const std::pair<const char*, std::size_t> checksums[] = {
      {"packed.nii.gz", 6}, {"surplus.nii.gz", 6}, {"gzip.nrrd", 6}, {"bzip2.nrrd", 3}, {"zlib.mha", 2}, {"8.png", 14}};
  for (const auto& [name, fromEnd] : checksums) {
    const std::string& bytes = sampleNamed(name).bytes;
    checkRefused(scratch.write(name, withFlippedBit(bytes, bytes.size() - fromEnd)), "checksum");
  }
}

TEST_CASE("a PNG is refused where only its pixels' own checksum is bad, even in a chunk of its own") {
  const Scratch scratch;
  const std::string& png = sampleNamed("8.png").bytes;
  const std::string pixels = deflated(std::string(24, '\0'), Wrapper::zlib);
  for (const std::size_t split : {std::size_t{5}, pixels.size() - 4}) {
    const std::string bad = withFlippedBit(pixels, pixels.size() - 1);
    const std::string chunks = pngChunk("IDAT", bad.substr(0, split)) + pngChunk("IDAT", bad.substr(split));
    checkRefused(scratch.write("a.png", png.substr(0, 33) + chunks + pngChunk("IEND", "")), "checksum");
  }
}

TEST_CASE("a NRRD file in LAS space has its y turned round") {
  const Scratch scratch;
  const std::string nrrd =
      "NRRD0004\ntype: uchar\nencoding: raw\ndimension: 3\nsizes: 2 2 2\nspace: left-anterior-superior\n"
      "space directions: (1,0,0) (0,2,0) (0,0,3)\nspace origin: (4,5,6)\n\n12345678";
  checkSameGeometry(readImage(scratch.write("a.nrrd", nrrd)).image.grid(),
                    {3, {2, 2, 2}, {1, 2, 3}, {4, -5, 6}, {1, 0, 0, 0, -1, 0, 0, 0, 1}});
}

TEST_CASE("a flipped bit in any header neither crashes nor makes a library print") {
  const Scratch scratch;
  for (const char* name : {"turned.nii", "raw.nrrd", "crlf.nrrd", "raw.mha", "scale.png", "colour.jpg", "rle4.bmp",
                           "palette.tif", "tiled.tif", "hyperstack.tif", "one-page.tif", "runs.ome.tif", "axes.tif",
                           "mixed.nrrd", "series.mgh", "palette.png", "enhanced.dcm"}) {
    INFO(std::string(name));
    const std::string& bytes = sampleNamed(name).bytes;
    CHECK(printedBy([&] {
            for (std::size_t at = 0; at < bytes.size(); ++at) {
              errorOf([&] { readImage(scratch.write(name, withFlippedBit(bytes, at))); });
              std::filesystem::remove(scratch / name);
            }
          }) == "");
  }
}

TEST_CASE("the format is told by content, whatever the name") {
  const Scratch scratch;
  for (const char* name : {"plain.nii", "packed.nii.gz", "raw.nrrd", "raw.mha", "8.png", "24.bmp", "rgb.tif",
                           "binary.pgm", "explicit.dcm"}) {
    for (const char* alias : {"SCAN.NII.GZ", "a b (1).nii", "größe 脳.jpg", "latin\xe9.img", "bare"}) {
      INFO(std::string(name), " as ", std::string(alias));
      CHECK(valuesOf(readImage(scratch.write(alias, sampleNamed(name).bytes)).image) == sampleNamed(name).values);
    }
  }
}

TEST_CASE("of twin files, the one that was named is read") {
  const Scratch scratch;
  const auto plain = scratch.write("twin.nii", sampleNamed("scaled.nii").bytes);
  const auto packed = scratch.write("twin.nii.gz", sampleNamed("packed.nii.gz").bytes);
  CHECK(valuesOf(readImage(plain).image) == sampleNamed("scaled.nii").values);
  CHECK(valuesOf(readImage(packed).image) == pattern(60));
  std::filesystem::remove(packed);
  checkRefused(packed, "No such file");
}

TEST_CASE("voxels that are not finite in float32 are read as 0, with a warning") {
  const Scratch scratch;
  Values values = pattern(600);
  Values cleaned = values;
  for (const auto& [at, value] : {std::pair<int, double>{0, NAN}, {300, INFINITY}, {599, -1e300}}) {
    values[at] = value;
    cleaned[at] = 0;
  }
  const std::string nrrd = "NRRD0001\ntype: float\ndimension: 2\nsizes: 30 20\nencoding: text\n\n";
  for (const std::string& bytes :
       {NiftiFile{{2, 30, 20}, 16, little<float>(values)}.bytes(),
        NiftiFile{{2, 30, 20}, 64, little<double>(values)}.bytes(), nrrd + decimals(values)}) {
    const auto path = scratch.write("odd", bytes);
    const LoadedImage loaded = readImage(path);
    CHECK(valuesOf(loaded.image) == cleaned);
    checkOneWarning(loaded.warnings, path, "3 NaN or infinite");
  }
}

TEST_CASE("what is no image is refused with the cause") {
  const Scratch scratch;
  const std::string nrrd = "NRRD0004\ntype: uchar\nencoding: raw\n";
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {"Dear colleague,\n", "text"},
      {"<!DOCTYPE html>\n<p>404", "HTML"},
      {"version https://git-lfs.github.com/spec/v1\nsize 1\n", "Git LFS"},
      {"PK\x03\x04", "archive"},
      {deflated(std::string(999, 'x')), "gzipped"},
      {NiftiFile{.dim = {6, 5, 1, 3, 2, 1, 2}}.bytes(), "series of series"},
      {NiftiFile{.dim = {5, 5, 2, 1, 1, 5000}}.bytes(), "5000 channels"},
      {NiftiFile{.dim = {4, 1, 1, 1, 1'000'001}, .version = 2}.bytes(), "1000001 frames"},
      {NiftiFile{.dim = {3, 5, 0, 3}}.bytes(), "impossible size"},
      {NiftiFile{.dim = {3, 5, 4, -3}}.bytes(), "impossible size"},
      {NiftiFile{.datatype = 32}.bytes(), "complex"},
      {nrrd + "dimension: 4\nsizes: 2 1 2 2\nkinds: list space space time\n\n12345678", "two axes of frames"},
      {describedTiff("ImageJ=1\nimages=4\nchannels=3\n"), "3 channels"},
      {describedTiff("ImageJ=1\nimages=9\n"), "4 of the 9 pages"},
      {describedTiff("ImageJ=1\nimages=900\n", pattern(20)), "1 of the 900 pages"},
      {describedTiff(R"(<OME><Image><Pixels SizeZ="3" SizeT="2"/></Image></OME>)"), "uneven part"},
      {describedTiff(R"(<OME><Image><Pixels SizeZ="5"><TiffData PlaneCount="5"/></Pixels></Image></OME>)"),
       "lacks page 5"},
      {describedTiff(R"({"shape": [2, 2, 4, 5]})"), "which axis is which"},
      {describedTiff(R"({"shape": [9, 4, 5], "truncated": true})"), "4 of the 9 pages"},
      {deepTiff(), "3 slices in one page"},
      {"# vtk DataFile Version 3.0\n", "VTK format"},
      {std::string(208, '\1') + "MAP ", "MRC format"},
      {deflated(mghFile({2, 2, 2, 1}, 6, "", {})), "MGH type 6"},
      {jpegOf(pattern(80), 5, 4), "CMYK"},
      {"P2 2 1 10 5 11\n", "outside its own range"},
  };
  for (const auto& [bytes, cause] : cases) checkRefused(scratch.write("scan.nii.gz", bytes), cause);
  REQUIRE(::mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  checkRefused(scratch / "pipe", "not a regular file");
}

TEST_CASE("a missing data file is named") {
  for (const char* name : {"pair.hdr", "apart.nhdr", "apart.mhd"}) {
    const Scratch scratch;
    checkRefused(scratch.write(name, sampleNamed(name).bytes),
                 sampleNamed(name).beside.begin()->first + ": No such file");
  }
  const Scratch scratch;
  checkRefused(scratch.write("alone.img", sampleNamed("by-data.img").bytes), ".hdr");
}

TEST_CASE("a size past a limit, or past what the file can hold, is refused before anything is allocated") {
  const Scratch scratch;
  const auto claims = [](double side) {
    const std::string text = std::to_string(static_cast<int>(side));
    const std::string sizes = text + " " + text + " " + text;
    const NiftiFile nifti{.dim = {3, side, side, side}, .version = 2};
    const std::string nrrd = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: " + sizes + "\nencoding: ";
    const std::string meta = "NDims = 3\nDimSize = " + sizes + "\nElementType = MET_UCHAR\n";
    const std::string wide = std::to_string(static_cast<int>(side * 40));
    std::string bmp = sampleNamed("24.bmp").bytes;
    std::string png = sampleNamed("8.png").bytes;
    return std::vector{
        nifti.bytes(),
        deflated(nifti.bytes()),
        nrrd + "raw\n\n1",
        nrrd + "gzip\n\n" + deflated("1"),
        nrrd + "ascii\n\n1",
        meta + "ElementDataFile = LOCAL\n1",
        "P5 " + wide + " " + wide + " 255\n1",
        bmp.replace(18, 8, little<std::int32_t>({side * 40, side * 40})),
        png.replace(8, 25, pngChunk("IHDR", big<std::int32_t>({side * 40, side * 40}) + png.substr(24, 5))),
    };
  };
  const ImageAllocator never = [](const Grid&, VoxelType, int) -> std::shared_ptr<std::byte> {
    throw Error("allocated");
  };
  for (const auto& [side, cause] : {std::pair{1e5, "limit of 2147483648"}, {1e3, "truncated"}}) {
    for (const std::string& bytes : claims(side)) {
      const auto path = scratch.write("huge", bytes);
      checkNamesFileAndCause(errorOf([&] { readImage(path, never); }), path, cause);
    }
  }
}

TEST_CASE("a file, a header and its data files each have a limit") {
  const Scratch scratch;
  const auto path = scratch.write("long.nrrd", "NRRD0004\n#");
  std::filesystem::resize_file(path, 17 << 20);
  checkRefused(path, "limit of 16777216");
  std::filesystem::resize_file(path, (std::uint64_t{1} << 37) + 1);
  checkRefused(path, "limit of 137438953472");
  const std::string meta =
      "NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = %d.raw 1 2000000000 1\n";
  checkRefused(scratch.write("many.mhd", meta), "limit of 1 to 65536");
}

TEST_CASE("many threads read every kind at once") {
  const Scratch scratch;
  for (const Sample& sample : allSamples()) place(scratch, sample);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (const Sample& sample : allSamples()) {
        bool right = false;
        errorOf(
            [&] { right = near(valuesOf(readImage(scratch / sample.name).image), sample.values, sample.tolerance); });
        wrong += right ? 0 : 1;
      }
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}
