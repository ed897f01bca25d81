#include <fmt/format.h>

#include "checks.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

constexpr std::uint32_t positionTag = 0x00200032;

/// Five slices, whose names run against their positions.
struct Series {
  Series() {
    for (std::size_t index = 0; index < 5; ++index) put(index, dicomSlice(index).file());
  }

  static std::string nameOf(std::size_t index) { return fmt::format("IM{}", 20 - 3 * index); }
  void put(std::size_t index, const std::string& bytes) const { scratch.write(nameOf(index), bytes); }
  void remove(std::size_t index) const { std::filesystem::remove(scratch / nameOf(index)); }
  void setAll(std::uint32_t tag, const std::vector<std::string>& texts) const {
    for (std::size_t index = 0; index < 5; ++index)
      put(index, dicomSlice(index).with(tag, "DS", texts[index % texts.size()]).file());
  }
  const std::filesystem::path& path() const { return scratch.folder(); }

  Scratch scratch;
};

}  // namespace

TEST_CASE("a folder of slices is a volume that ascends along their normal") {
  const Series series;
  SUBCASE("alone") {}
  SUBCASE("beside files that are no slices") {
    series.scratch.write("README.txt", "A phantom");
    series.scratch.write("LOCKFILE", "");
    series.scratch.write("._IM8", "resource fork");
    series.scratch.write("DICOMDIR",
                         dicomSlice().with(0x00080016, "UI", "1.2.840.10008.1.3.10").without(0x7fe00010).file());
  }
  SUBCASE("with some slices compressed") {
    for (const std::size_t index : {1, 4}) series.put(index, runLengthSlice(index));
  }
  const LoadedImage loaded = readImage(series.path());
  CHECK(loaded.warnings.empty());
  CHECK(loaded.image.type() == VoxelType::int16);
  CHECK(valuesOf(loaded.image) == pattern(100));
  checkSameGeometry(loaded.image.grid(), {3, {5, 4, 5}, {0.5, 2, 3}, {1, 2, 10}});
  CHECK(loaded.files.size() == 5);
  for (std::size_t index = 0; index < 5; ++index) {
    CHECK(std::ranges::count(loaded.files, series.path() / Series::nameOf(index)) == 1);
  }
}

TEST_CASE("sagittal slices keep their axes") {
  const Series series;
  for (std::size_t index = 0; index < 5; ++index) {
    series.put(index, dicomSlice(index)
                          .with(0x00200037, "DS", R"(0\1\0\0\0\-1)")
                          .with(positionTag, "DS", fmt::format("-{}\\0\\0", 2 * index))
                          .file());
  }
  const Image image = readImage(series.path()).image;
  CHECK(valuesOf(image) == pattern(100));
  checkSameGeometry(image.grid(), {3, {5, 4, 5}, {0.5, 2, 2}, {0, 0, 0}, {0, 0, -1, 1, 0, 0, 0, -1, 0}});
}

TEST_CASE("each slice has its own scaling") {
  const Series series;
  series.setAll(0x00281053, {"1", "0.5"});
  Values scaled = pattern(100);
  for (std::size_t at = 0; at < scaled.size(); ++at) scaled[at] *= at / 20 % 2 == 1 ? 0.5 : 1;
  CHECK(valuesOf(readImage(series.path()).image) == scaled);
}

TEST_CASE("a doubtful folder is read with a warning") {
  const Series series;
  const auto checkWarns = [&](const std::string& cause, std::size_t slices) {
    const LoadedImage loaded = readImage(series.path());
    checkOneWarning(loaded.warnings, series.path(), cause);
    CHECK(loaded.image.grid().size[2] == slices);
    return loaded.image.grid();
  };
  SUBCASE("a copy of a slice") {
    series.scratch.write("IM14 (1)", dicomSlice(2).file());
    checkWarns("copies", 5);
  }
  SUBCASE("no first slice") {
    series.remove(0);
    checkWarns("may be missing", 4);
  }
  SUBCASE("no last slice, of a stated number") {
    series.setAll(0x00201002, {"5"});
    series.remove(4);
    checkWarns("4 of the 5", 4);
  }
  SUBCASE("every other slice") {
    for (const std::size_t index : {1, 3}) series.remove(index);
    checkWarns("may be missing", 3);
  }
  SUBCASE("a tilted gantry") {
    series.setAll(positionTag, {R"(0\0\0)", R"(0\3\4)", R"(0\6\8)", R"(0\9\12)", R"(0\12\16)"});
    checkSameGeometry(checkWarns("tilted by 36.9", 5),
                      {3, {5, 4, 5}, {0.5, 2, 5}, {0, 0, 0}, {1, 0, 0, 0, 1, 0.6, 0, 0, 0.8}});
  }
  SUBCASE("no positions") {
    for (std::size_t index = 0; index < 5; ++index)
      series.put(index, dicomSlice(index).without(positionTag).with(0x00180050, "DS", "7").file());
    CHECK(readImage(series.path()).warnings.size() == 2);
    for (std::size_t index = 0; index < 5; ++index)
      series.put(index, dicomSlice(index).without(positionTag).with(0x00180088, "DS", "7").file());
    CHECK(checkWarns("instance numbers", 5).spacing[2] == 7);
    CHECK(readImage(series.path()).image.notes().placed == false);
    series.remove(2);
    checkRefused(series.path(), "missing");
  }
}

TEST_CASE("a folder that is not one whole volume is refused") {
  const std::pair<DicomElements, const char*> strangers[] = {
      {dicomSlice(2).with(0x0020000e, "UI", "2.25.2"), "2 DICOM series"},
      {dicomSlice(2).with(positionTag, "DS", R"(1\2\16.5)"), "unevenly spaced"},
      {dicomSlice(2).with(positionTag, "DS", R"(4\2\16)"), "out of line"},
      {dicomSlice(2).with(positionTag, "DS", R"(1\2\13)"), "missing"},
      {dicomSlice(2).with(positionTag, "DS", R"(1\2\x)"), "damaged"},
      {dicomSlice(2).with(0x00200037, "DS", R"(0\1\0\1\0\0)"), "orientation"},
      {dicomSlice(2).with(0x00280030, "DS", R"(2\1)"), "spacing"},
      {dicomSlice(2).withWord(0x00280010, 2), "size"},
      {dicomSlice(2).withWord(0x00280103, 0), "type of pixel"},
      {dicomSlice(2).with(0x00080008, "CS", R"(ORIGINAL\MOSAIC)"), "mosaic"},
  };
  const Series series;
  for (const auto& [slice, cause] : strangers) {
    series.put(2, slice.file());
    checkRefused(series.path(), cause);
  }
  series.remove(2);
  checkRefused(series.path(), "missing");
  series.setAll(0x00180088, {"3"});
  for (const std::size_t index : {1, 3}) series.remove(index);
  checkRefused(series.path(), "missing");
  checkRefused(Scratch().folder() / "none", "No such file");
  const Scratch empty;
  checkRefused(empty.folder(), "no DICOM slices");
}

TEST_CASE("a last slice that is cut at any byte is named") {
  const Series series;
  for (std::size_t size = dicomSlice(4).file().size(); size-- > 0;) {
    std::filesystem::resize_file(series.scratch / Series::nameOf(4), size);
    checkRefused(series.path(), Series::nameOf(4));
  }
}

TEST_CASE("a folder of several series lists them, and the path chooses one") {
  const Scratch scratch;
  const auto study = scratch / "study#1";
  std::filesystem::create_directory(study);
  const char* const descriptions[] = {"T1 w/o #2", "Sch\344del", "Venous", "Venous"};
  const char* const numbers[] = {"07", "8", "9", "9"};
  for (std::size_t series = 0; series < 4; ++series) {
    for (std::size_t z = 0; z < 2; ++z) {
      scratch.write(fmt::format("study#1/{}{}.dcm", z, series),
                    dicomSlice(z)
                        .with(0x00080005, "CS", "ISO_IR 100")
                        .with(0x00080060, "CS", "CT")
                        .with(0x0008103e, "LO", series == 0 && z == 0 ? "First" : descriptions[series])
                        .with(0x0020000e, "UI", fmt::format("2.25.{}", series))
                        .with(0x00200011, "IS", numbers[series])
                        .with(0x00281052, "DS", std::to_string(1000 * series))
                        .file());
    }
  }
  checkRefused(study, R"(4 DICOM series: #7 "First" (CT, 2 files), #8 "Schädel" (CT, 2 files), #2.25.2 "Venous")");
  const std::pair<const char*, double> choices[] = {{"#7", 0},          {"/#007", 0},   {"#t1 W/O #2", 0},
                                                    {"#Schädel", 1000}, {"# 8 ", 1000}, {"#2.25.3", 3000}};
  for (const auto& [choice, intercept] : choices) {
    const LoadedImage loaded = readImage(study.string() + choice);
    CHECK(valuesOf(loaded.image) == scaledValues(pattern(40), 1, intercept));
    CHECK(loaded.warnings.empty());
    CHECK(loaded.files.size() == 2);
  }
  checkRefused(study.string() + "#venous", R"(2 DICOM series that match "venous": #2.25.2)");
  checkRefused(study.string() + "#5", "none of its DICOM series: #7");
  checkRefused(study / "00.dcm#7", "chooses nothing");
  checkRefused(scratch.write("a.nii", NiftiFile{}.bytes()).string() + "#7", "No such file");
  std::filesystem::create_directory(scratch / "study");
  checkRefused(study / "lost.nii", "No such file");
  // A file of that very name comes first.
  CHECK(valuesOf(readImage(scratch.write("study#1#7", NiftiFile{}.bytes())).image) == pattern(60));
}

TEST_CASE("a folder's slices that repeat are frames, in the order of time whatever their names and numbers") {
  struct Clock {
    std::uint32_t tag;
    const char* representation;
    std::array<std::string, 3> values;
    const char* warning;
  };
  const Clock clocks[] = {
      {0x00200100, "IS", {"2", "10", "11"}},
      {0x00080032, "TM", {"095959.5", "100000", "100000.25"}},
      {0x0008002a, "DT", {"20241231235959", "20250101000001", "20250101000002"}},
      {0x00181060, "DS", {"0", "85.5", "171"}},
      {0x00541300, "DS", {"500", "1500", "12000"}},
      {0x00200012, "IS", {"9", "10", "11"}},
      {0x00180081, "DS", {"8", "16", "24"}, "differ in echo"},
      {0x00189087, "FD", {little<double>({0}), little<double>({50}), little<double>({800})}, "differ in b-value"},
  };
  for (const Clock& clock : clocks) {
    for (const std::size_t depth : {1, 4}) {
      INFO(clock.tag, " with a depth of ", depth);
      const Scratch scratch;
      for (std::size_t at = 0; at < 3 * depth; ++at) {
        const std::size_t scrambled = (5 * at + 1) % (3 * depth) + 1;
        scratch.write(fmt::format("{:02}", scrambled),
                      dicomSlice(at % depth)
                          .with(clock.tag, clock.representation, clock.values[at / depth])
                          .with(0x00200013, "IS", std::to_string(scrambled))
                          .with(0x7fe00010, "OW", little<std::int16_t>(sliceValues(at)))
                          .file());
      }
      const LoadedImage loaded = readImage(scratch.folder());
      CHECK(loaded.image.frames() == 3);
      CHECK(loaded.image.grid().size[2] == depth);
      CHECK(loaded.image.notes().placed == true);
      CHECK(valuesOf(loaded.image) == pattern(60 * depth));
      if (clock.warning != nullptr) {
        checkOneWarning(loaded.warnings, scratch.folder(), clock.warning);
      } else {
        CHECK(loaded.warnings.empty());
      }
    }
  }
}

TEST_CASE("repeats that are not whole volumes are refused, and doubtful ones get a warning") {
  const Scratch scratch;
  const auto put = [&](std::size_t z, std::size_t time, const DicomElements& more) {
    DicomElements slice = more;
    slice.merge(dicomSlice(z).with(0x00200013, "IS", std::to_string(2 * time + z + 1)));
    scratch.write(fmt::format("{}-{}", time, z), slice.file());
  };
  const auto at = [](const char* time) { return DicomElements{}.with(0x00200100, "IS", time); };
  for (const std::size_t z : {0, 1}) put(z, 0, {});
  put(0, 1, {});
  checkRefused(scratch.folder(), "missing from a time series");
  put(1, 1, {});
  checkOneWarning(readImage(scratch.folder()).warnings, scratch.folder(), "by instance number");
  put(1, 1, DicomElements{}.with(0x00200013, "IS", "2").with(0x00080018, "UI", "2.25.9"));
  checkRefused(scratch.folder(), "duplicates");
  for (const std::size_t z : {0, 1}) put(z, 0, at("1").with(0x00200105, "IS", "3"));
  put(0, 1, at("2"));
  put(1, 1, at("3"));
  checkRefused(scratch.folder(), "slices are missing");
  put(1, 1, at("2"));
  checkOneWarning(readImage(scratch.folder()).warnings, scratch.folder(), "2 of the 3");
  put(1, 1, at("2").with(positionTag, "DS", R"(2\2\13)"));
  checkRefused(scratch.folder(), "out of line");
}
