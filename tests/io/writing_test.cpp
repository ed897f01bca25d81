#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "checks.hpp"
#include "core/atomic_file.hpp"
#include "io/save_rules.hpp"

using namespace voxql;
using namespace voxql::test;
namespace fs = std::filesystem;

namespace {

constexpr std::array volumeNames{"a.nii.gz", "a.nii", "a.hdr", "B.IMG",    "a.nrrd",
                                 "a.nhdr",   "a.mha", "a.mhd", "100%d.mhd"};
constexpr std::array pictureNames{"a.png", "a.jpg", "a.JPEG", "a.bmp", "a.pgm", "a.ppm"};

std::vector<std::string> everyFormat() {
  std::vector<std::string> names{"a.tif", "a.tiff"};
  names.insert(names.end(), volumeNames.begin(), volumeNames.end());
  names.insert(names.end(), pictureNames.begin(), pictureNames.end());
  return names;
}

Image noise(std::size_t side, unsigned seed) {
  Image image(Grid::plane(side, side), VoxelType::uint8);
  std::ranges::generate(image.voxels<std::uint8_t>(),
                        [random = std::mt19937(seed)]() mutable { return random() % 256; });
  return image;
}

Files filesIn(const fs::path& folder) {
  Files files;
  for (const auto& entry : fs::directory_iterator(folder)) files[entry.path().filename()] = contentsOf(entry.path());
  return files;
}

Values firstChannel(const Image& image) {
  Values values = planesOf(valuesOf(image), image.channels());
  values.resize(image.grid().voxelCount());
  return values;
}

/// Runs `action` with a limit on the size of files, as a stand-in for a full disk too.
template <typename Action>
std::string errorUnderLimit(rlim_t bytes, Action action) {
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit during{bytes, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &during);
  std::string error = errorOf(action);
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  return error;
}

}  // namespace

TEST_CASE("a volume format keeps every type, its channels and any geometry") {
  const Scratch scratch;
  const std::array grids{
      Grid{3, {5, 4, 3}, {0.5, 2, 3}, {-1, 2, 3.5}, {0, 0.6, 0.8, 1, 0, 0, 0, -0.8, 0.6}},
      Grid{3, {5, 4, 3}, {0.5, 2, 5}, {1, 2, 3}, {1, 0, 0, 0, 1, 0.6, 0, 0, 0.8}},
      Grid{3, {10, 1, 6}, {0.5, 2, 3}, {1, 2, 3}}.squeezed(),
      Grid::plane(10, 6),
      Grid{2, {10, 6, 1}, {0.5, 2, 1}, {1, 2, 3}},
  };
  for (const char* name : volumeNames) {
    for (std::size_t type = 0; type < 10; ++type) {
      INFO(std::string(name), ", type ", type);
      const Image image =
          imageOf(pattern(60 * (1 + type % 3)), grids[type % grids.size()], static_cast<VoxelType>(type));
      CHECK(writeImage(scratch / name, image).empty());
      const LoadedImage loaded = readImage(scratch / name);
      // A qform cannot shear as the sform does.
      const bool formsDiffer = type % grids.size() == 1 && loaded.image.notes().qform.code > 0;
      CHECK(loaded.warnings.size() == (formsDiffer ? 1 : 0));
      CHECK(loaded.image.type() == image.type());
      CHECK(valuesOf(loaded.image) == valuesOf(image));
      checkSameGeometry(loaded.image.grid(), image.grid());
    }
  }
}

TEST_CASE("the files of a save are those that it writes, and those that a load then reads") {
  std::vector<std::string> names = everyFormat();
  names.insert(names.end(), {"q.MHD", "pair.img", "Mixed.Hdr", "a.b.NHDR", "LIST.nhdr"});
  for (const std::string& name : names) {
    INFO(name);
    const Scratch scratch;
    const std::vector<fs::path> foreseen = io::filesOfSave(scratch / name);
    writeImage(scratch / name, noise(4, 1));
    const std::vector<fs::path> written(fs::directory_iterator(scratch.folder()), {});
    CHECK(foreseen.front() == scratch / name);
    CHECK(std::ranges::is_permutation(foreseen, written));
    CHECK(std::ranges::is_permutation(readImage(scratch / name).files, written));
  }
  CHECK(io::filesOfSave("q.mhd").back() == "q.raw");
  CHECK(io::filesOfSave("q.MHD").back() == "q.raw");
}

TEST_CASE("a sheared sform is saved as it was loaded") {
  const Scratch scratch;
  const Sample& sample = sampleNamed("sheared.nii");
  writeImage(scratch / "saved.nii", readImage(place(scratch, sample)).image);
  CHECK(contentsOf(scratch / "saved.nii").substr(280, 48) == sample.bytes.substr(280, 48));
}

TEST_CASE("an axis too long for NIfTI-1 is saved as NIfTI-2") {
  const Scratch scratch;
  writeImage(scratch / "long.nii.gz", imageOf(pattern(80'000), Grid::plane(40'000, 2), VoxelType::uint8));
  CHECK(valuesOf(readImage(scratch / "long.nii.gz").image) == pattern(80'000));
}

TEST_CASE("a mask is 0 and 1, but 0 and 255 in a picture") {
  const Scratch scratch;
  const Values bits = pattern(20, 2);
  for (const std::string& name : everyFormat()) {
    INFO(std::string(name));
    CHECK(writeImage(scratch / name, imageOf(bits, Grid::plane(5, 4), VoxelType::uint8).asMask()).empty());
    const Image saved = readImage(scratch / name).image;
    const bool isPicture = std::ranges::count(pictureNames, name) > 0;
    CHECK(saved.type() == VoxelType::uint8);
    CHECK(
        near(firstChannel(saved), scaledValues(bits, isPicture ? 255 : 1), name[2] == 'j' || name[2] == 'J' ? 16 : 0));
  }
}

TEST_CASE("numbers in a picture are clamped and truncated, with a warning where that changes one") {
  const Scratch scratch;
  for (const char* name : {"a.png", "a.bmp", "a.pgm", "a.ppm"}) {
    const auto path = scratch / name;
    checkOneWarning(writeImage(path, imageOf({-3, 1.9, 300, NAN, INFINITY, 7}, Grid::plane(3, 2), VoxelType::float32)),
                    path, "5 values");
    CHECK(firstChannel(readImage(path).image) == Values{0, 1, 255, 0, 255, 7});
    CHECK(writeImage(path, imageOf({0, 255}, Grid::plane(2, 1), VoxelType::float32)).empty());
  }
}

TEST_CASE("a model keeps its type and its channels where the format has them") {
  using enum VoxelType;
  const Scratch scratch;
  const std::tuple<const char*, VoxelType, int, VoxelType> cases[] = {
      {"a.png", uint16, 1, uint16}, {"a.png", uint8, 2, uint8},     {"a.png", uint16, 4, uint16},
      {"a.png", int16, 3, uint8},   {"a.pgm", uint16, 1, uint16},   {"a.ppm", uint16, 3, uint16},
      {"a.bmp", uint16, 3, uint8},  {"a.bmp", uint8, 3, uint8},     {"a.tif", int16, 1, int16},
      {"a.tif", uint8, 4, uint8},   {"a.tif", float32, 3, float32}, {"a.tif", int64, 1, float32},
  };
  for (const auto& each : cases) {
    const auto path = scratch / std::get<0>(each);
    const Values values = pattern(20 * std::get<2>(each));
    INFO(path.string(), " in ", std::get<2>(each), " channels");
    CHECK(writeImage(path, imageOf(values, Grid::plane(5, 4), std::get<1>(each))).empty());
    const Image saved = readImage(path).image;
    CHECK(saved.type() == std::get<3>(each));
    CHECK(valuesOf(saved) == values);
  }
}

TEST_CASE("what a format cannot keep gets a warning") {
  const Scratch scratch;
  const auto checkWarns = [&](const char* name, const Image& image, const char* cause) {
    checkOneWarning(writeImage(scratch / name, image), scratch / name, cause);
    return valuesOf(readImage(scratch / name).image);
  };
  const Grid dot = Grid::plane(1, 1);
  CHECK(checkWarns("a.pgm", imageOf({0, 100, 0}, dot, VoxelType::uint8), "intensity") == Values{71});
  CHECK(checkWarns("a.ppm", imageOf({1, 2, 3, 4}, dot, VoxelType::uint8), "alpha") == Values{1, 2, 3});
  CHECK(checkWarns("a.tif", imageOf({16'777'217}, dot, VoxelType::int64), "float32") == Values{16'777'216});
  CHECK(checkWarns("a.tif", imageOf(pattern(60), {3, {5, 4, 3}, {1, 1, 2}}, VoxelType::uint8), "spacing") ==
        pattern(60));
}

TEST_CASE("an unknown format, and a volume as a picture, are refused beforehand") {
  checkNamesFileAndCause(errorOf([] { io::filesOfSave("out.xyz"); }), "out.xyz", "unknown output format");
  for (const char* name : pictureNames) {
    checkNamesFileAndCause(errorOf([&] { io::requireWritable(name, Grid::volume(2, 2, 2)); }), name, "3D");
    CHECK_NOTHROW(io::requireWritable(name, Grid::volume(2, 1, 2)));
  }
  checkNamesFileAndCause(errorOf([] { io::requireWritable("a.jpg", Grid::plane(70'000, 1)); }), "a.jpg", "limit");
}

TEST_CASE("a format that is not refused for labels keeps every one") {
  const Scratch scratch;
  for (const VoxelType type : {VoxelType::uint8, VoxelType::uint16, VoxelType::uint32}) {
    const int bits = static_cast<int>(8 * sizeOf(type));
    const Values labels = pattern(20, 200, std::ldexp(1, bits) - 200);
    std::string refused;
    for (const std::string& name : everyFormat()) {
      const std::string error = errorOf([&] { io::requireExact(name, type); });
      if (!error.empty()) {
        checkNamesFileAndCause(error, name, std::to_string(bits) + " bits");
        refused += name.substr(1);
        continue;
      }
      CHECK(writeImage(scratch / name, imageOf(labels, Grid::plane(5, 4), type)).empty());
      CHECK(firstChannel(readImage(scratch / name).image) == labels);
    }
    CHECK(refused == (bits == 8 ? ".jpg.JPEG" : bits == 16 ? ".jpg.JPEG.bmp" : ".png.jpg.JPEG.bmp.pgm.ppm"));
  }
}

TEST_CASE("a series is saved as the NIfTI file that it was, and in no other format") {
  const Scratch scratch;
  for (const Sample& sample : {sampleNamed("vector-series.nii"), sampleNamed("series.nii.gz")}) {
    const Image series = readImage(place(scratch, sample)).image;
    writeImage(scratch / "a.nii", series);
    const std::string saved = contentsOf(scratch / "a.nii");
    const double channels = sample.channels;
    CHECK(saved.substr(40, 12) == little<std::int16_t>({channels > 1 ? 5.0 : 4, 5, 4, 3, 2, channels}));
    CHECK(saved.substr(352) == stored(planesOf(sample.values, sample.channels), series.type()));
    for (const char* name : {"a.nrrd", "a.mha", "a.tif"}) {
      checkNamesFileAndCause(errorOf([&] { writeImage(scratch / name, series); }), scratch / name,
                             "a series of images can be saved only as NIfTI");
    }
  }
}

TEST_CASE("channels that are not colours are saved in a volume format, and not as a picture") {
  const Scratch scratch;
  for (const char* source : {"hyperstack.tif", "mixed.nrrd"}) {
    const Image stains = readImage(place(scratch, sampleNamed(source))).image.frame(1);
    for (const char* name : volumeNames) {
      writeImage(scratch / name, stains);
      CHECK(valuesOf(readImage(scratch / name).image) == valuesOf(stains));
    }
    checkNamesFileAndCause(errorOf([&] { writeImage(scratch / "a.tif", stains); }), scratch / "a.tif", "not colours");
  }
}

TEST_CASE("a failed write says why and leaves the old files, in every format") {
  for (const std::string& name : everyFormat()) {
    const Scratch scratch;
    writeImage(scratch / name, noise(64, 1));
    std::size_t largest = 0;
    for (const auto& [file, bytes] : filesIn(scratch.folder())) largest = std::max(largest, bytes.size());
    writeImage(scratch / name, noise(8, 2));
    const Files old = filesIn(scratch.folder());
    for (const std::size_t limit : {std::size_t{0}, std::size_t{1000}, largest - 1}) {
      INFO(std::string(name), " under a limit of ", limit);
      const std::string error = errorUnderLimit(limit, [&] { writeImage(scratch / name, noise(64, 1)); });
      checkNamesFileAndCause(error, scratch.folder(), "file size limit");
      CHECK(filesIn(scratch.folder()) == old);
      CHECK(errorUnderLimit(limit, [&] { readImage(scratch / name); }) == "");
    }
  }
}

TEST_CASE("a kill during a save leaves the old image or the new one") {
  const std::array images{noise(96, 1), noise(128, 2)};
  for (const char* name : {"a.nii.gz", "a.hdr", "a.nhdr", "a.mhd", "a.png"}) {
    const Scratch scratch;
    writeImage(scratch / name, images[0]);
    for (int round = 0; round < 12; ++round) {
      std::array<int, 2> started{};
      REQUIRE(::pipe(started.data()) == 0);
      const pid_t child = ::fork();
      REQUIRE(child >= 0);
      if (child == 0) {
        for (std::size_t turn = 0; errorOf([&] { writeImage(scratch / name, images[turn % 2]); }).empty(); ++turn) {
          if (turn == 0) ::close(started[1]);
        }
        ::_exit(1);
      }
      ::close(started[1]);
      char none = 0;
      CHECK(::read(started[0], &none, 1) == 0);
      ::close(started[0]);
      ::usleep(170 * round);
      ::kill(child, SIGKILL);
      int status = 0;
      ::waitpid(child, &status, 0);
      CHECK(WIFSIGNALED(status));
      const Values left = valuesOf(readImage(scratch / name).image);
      CHECK((left == valuesOf(images[0]) || left == valuesOf(images[1])));
    }
  }
}

TEST_CASE("a file is replaced as its owner set it up") {
  const Scratch scratch;
  const auto target = scratch.write("store/" + std::string(255, 'n'), "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_exec);
  fs::create_symlink(target.lexically_relative(scratch.folder()), scratch / "link");
  writeFileAtomically(scratch / "link", "new");
  CHECK(fs::is_symlink(scratch / "link"));
  CHECK(filesIn(scratch / "store") == Files{{target.filename(), "new"}});
  CHECK(fs::status(target).permissions() == fs::perms{0610});

  writeFileAtomically(scratch / "new/folders/file", "made");
  CHECK(contentsOf(scratch / "new/folders/file") == "made");
  checkNamesFileAndCause(errorOf([&] { writeFileAtomically(scratch / "new", ""); }), scratch / "new", "directory");
}

TEST_CASE("a pipe and an open descriptor are written directly") {
  const Scratch scratch;
  REQUIRE(::mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  const int reader = ::open((scratch / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  writeFileAtomically(scratch / "pipe", "abc");
  std::string got(3, '\0');
  CHECK(::read(reader, got.data(), got.size()) == 3);
  CHECK(got == "abc");
  ::close(reader);

  const int log = ::creat((scratch / "log").c_str(), 0600);
  for (const char* line : {"one ", "two"}) writeFileAtomically("/dev/fd/" + std::to_string(log), line);
  ::close(log);
  CHECK(contentsOf(scratch / "log") == "one two");
}
