#include <fmt/core.h>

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
    CHECK(checkWarns("instance numbers", 5).spacing[2] == 7);
    series.remove(2);
    checkRefused(series.path(), "missing");
  }
}

TEST_CASE("a folder that is not one whole volume is refused") {
  const std::pair<DicomElements, const char*> strangers[] = {
      {dicomSlice(2).with(0x0020000e, "UI", "2.25.2"), "2 DICOM series"},
      {dicomSlice(2).with(positionTag, "DS", R"(1\2\16.5)"), "unevenly spaced"},
      {dicomSlice(2).with(positionTag, "DS", R"(4\2\16)"), "out of line"},
      {dicomSlice(2).with(positionTag, "DS", R"(1\2\13)"), "same position"},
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

TEST_CASE("damaged compressed pixels, a film and endless nesting are refused") {
  const Scratch scratch;
  const auto compressed = [&](const std::string& frame, const char* syntax) {
    const DicomElements bytes = dicomSlice().withWord(0x00280100, 8).withWord(0x00280101, 8).withWord(0x00280103, 0);
    return scratch.write("a.dcm", bytes.with(0x7fe00010, "OB", dicomFragments({frame})).file(syntax));
  };
  for (const char* syntax : {".5", ".4.50", ".4.70", ".4.80", ".4.90", ".4.100"}) {
    checkRefused(compressed(std::string(99, '\x7f'), syntax), "compressed pixels");
  }
  Values header{1, 64};
  header.resize(16);
  // Too few pixels, too many, and a literal run past the end.
  for (const char* runs : {"\xf0\x01", "\xe0\x01", "\x13\x01"}) {
    checkRefused(compressed(little<std::uint32_t>(header) + runs, ".5"), "compressed pixels");
  }
  const std::string jpeg = jpegOf(pattern(20), 5, 1);
  checkRefused(compressed(jpeg.substr(0, jpeg.size() - 20) + "\xff\xd9", ".4.50"), "compressed pixels");

  const DicomElements film =
      dicomSlice().withWord(0x00280010, 2).with(0x00280008, "IS", "2").with(0x00181063, "DS", "40");
  checkRefused(scratch.write("a.dcm", film.file()), "time series");
  DicomElements nested;
  for (int depth = 0; depth < 70; ++depth) nested = DicomElements{}.with(0x00081140, "SQ", dicomItems({nested}));
  checkRefused(scratch.write("a.dcm", dicomSlice().with(0x00081140, "SQ", dicomItems({nested})).file()), "limit of 64");
}
