#include <fmt/format.h>

#include "checks.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

constexpr std::uint32_t modalityTag = 0x00080060, thicknessTag = 0x00180050, stepTag = 0x00180088;
constexpr std::uint32_t spacingTag = 0x00280030, frameGroupsTag = 0x52009230, pixelsTag = 0x7fe00010;

struct OneDicom {
  LoadedImage read(const DicomElements& elements, const std::string& syntax = ".1") const {
    return readImage(write(elements, syntax));
  }
  std::filesystem::path write(const DicomElements& elements, const std::string& syntax = ".1") const {
    return scratch.write("a.dcm", elements.file(syntax));
  }

  Scratch scratch;
  std::filesystem::path path = scratch / "a.dcm";
};

/// These slices of pattern() as one file, with no place.
DicomElements framesOf(const std::vector<std::size_t>& slices) {
  std::string pixels;
  for (const std::size_t index : slices) pixels += little<std::int16_t>(sliceValues(index));
  return dicomSlice()
      .without(0x00200032)
      .without(0x00200037)
      .with(0x00280008, "IS", std::to_string(slices.size()))
      .with(pixelsTag, "OW", pixels);
}

DicomElements groupsAt(double z) {
  return DicomElements{}.withItems(0x00209113, {DicomElements{}.with(0x00200032, "DS", fmt::format("1\\2\\{}", z))});
}

DicomElements ultrasoundRegion(double format, double type, double unitX, double width, double stepX, double stepY) {
  return DicomElements{}
      .withWord(0x00186012, format)
      .withWord(0x00186014, type)
      .with(0x0018601c, "UL", little<std::uint32_t>({width}))
      .with(0x0018601e, "UL", little<std::uint32_t>({3}))
      .withWord(0x00186024, unitX)
      .withWord(0x00186026, 3)
      .with(0x0018602c, "FD", little<double>({stepX}))
      .with(0x0018602e, "FD", little<double>({stepY}));
}

struct SegmentFrame {
  double segment, z;
  std::vector<std::size_t> pixels;
};

/// In single bits, with slices 3 mm apart.
DicomElements segmentation(const std::vector<SegmentFrame>& frames, const std::vector<double>& numbers) {
  std::string bits((20 * frames.size() + 15) / 16 * 2, '\0');
  std::vector<DicomElements> groups, segments;
  for (const auto& [segment, z, pixels] : frames) {
    for (std::size_t pixel : pixels) {
      pixel += 20 * groups.size();
      bits[pixel / 8] = static_cast<char>(bits[pixel / 8] | 1 << pixel % 8);
    }
    // The segment of the image that this one was made from is not its own.
    const DicomElements source = DicomElements{}.withItems(0x00082112, {DicomElements{}.withWord(0x0062000b, 99)});
    groups.push_back(groupsAt(3 * z)
                         .withItems(0x00089124, {source})
                         .withItems(0x0062000a, {DicomElements{}.withWord(0x0062000b, segment)}));
  }
  segments.reserve(numbers.size());
  for (const double number : numbers)
    segments.push_back(
        DicomElements{}.withWord(0x00620004, number).with(0x00620005, "LO", fmt::format("Part {}", number)));
  return dicomSlice()
      .without(0x00200032)
      .with(stepTag, "DS", "3")
      .with(0x00280008, "IS", std::to_string(frames.size()))
      .withWord(0x00280100, 1)
      .withWord(0x00280101, 1)
      .withWord(0x00280102, 0)
      .withWord(0x00280103, 0)
      .with(0x00620001, "CS", "BINARY")
      .withItems(0x00620002, segments)
      .withItems(frameGroupsTag, groups)
      .with(pixelsTag, "OB", bits);
}

Values zerosBut(std::size_t count, const std::map<std::size_t, double>& others) {
  Values values(count);
  for (const auto& [at, value] : others) values[at] = value;
  return values;
}

}  // namespace

TEST_CASE_FIXTURE(OneDicom, "SPECT lies where its detector says, and a negative step runs against the normal") {
  const auto spect = [](const std::vector<std::size_t>& slices, const char* step, const char* cosines) {
    const DicomElements detector = DicomElements{}.with(0x00200032, "DS", R"(1\20\3)").with(0x00200037, "DS", cosines);
    return framesOf(slices)
        .with(stepTag, "DS", step)
        .withItems(0x00540022, {detector})
        .withWords(0x00540080, {1, 2, 3});
  };
  const char* const coronal = R"(1\0\0\0\0\-1)";
  for (const bool backwards : {false, true}) {
    const LoadedImage loaded = read(backwards ? spect({2, 1, 0}, "-4", coronal) : spect({0, 1, 2}, "4", coronal));
    CHECK(valuesOf(loaded.image) == pattern(60));
    checkSameGeometry(loaded.image.grid(),
                      {3, {5, 4, 3}, {0.5, 2, 4}, {1, backwards ? 12.0 : 20, 3}, {1, 0, 0, 0, 0, 1, 0, -1, 0}});
    CHECK(loaded.image.notes().placed == true);
    CHECK(loaded.warnings.empty());
  }
  CHECK(read(spect({0, 1, 2}, "4", R"(0\0\0\0\0\0)")).image.notes().placed == false);
  checkRefused(write(spect({0, 1, 2}, "4", coronal).withWords(0x00540080, {1, 2, 4})), "missing");

  const Image gated =
      read(spect({3, 2, 1, 0}, "-4", coronal).withWords(0x00540070, {2, 2, 1, 1}).withWords(0x00540080, {1, 2, 1, 2}))
          .image;
  CHECK(gated.frames() == 2);
  CHECK(valuesOf(gated) == pattern(80));
}

TEST_CASE_FIXTURE(OneDicom, "an ultrasound image has the spacing of its tissue") {
  const DicomElements tissue = ultrasoundRegion(1, 1, 3, 2, 0.02, 0.03),
                      trace = ultrasoundRegion(2, 1, 4, 4, 0.004, 0.05);
  const DicomElements bare = dicomSlice().without(spacingTag);
  for (const bool explicitVr : {true, false}) {
    const LoadedImage loaded = read(bare.withItems(0x00186011, {trace, tissue}, explicitVr), explicitVr ? ".1" : "");
    CHECK(near(loaded.image.grid().spacing, {0.2, 0.3, 1}, 1e-12));
    CHECK(loaded.warnings.empty());
  }
  for (const DicomElements& rivalled : {bare.withItems(0x00186011, {ultrasoundRegion(1, 1, 3, 1, 0.01, 0.01), tissue}),
                                        bare.withItems(0x00186011, {ultrasoundRegion(1, 2, 3, 4, 0.01, 0.01), tissue}),
                                        dicomSlice().withItems(0x00186011, {tissue})}) {
    checkOneWarning(read(rivalled).warnings, path, "taken as 0.2 by 0.3 mm");
  }
  checkOneWarning(read(bare.withItems(0x00186011, {trace})).warnings, path, "no pixel spacing");
  const DicomElements tooWide = ultrasoundRegion(1, 1, 3, 9, 0.02, 0.03);
  checkOneWarning(read(bare.withItems(0x00186011, {tooWide})).warnings, path, "resized");
}

TEST_CASE_FIXTURE(OneDicom, "no spacing is assumed in silence") {
  const DicomElements bare = dicomSlice().without(spacingTag);
  for (const std::uint32_t tag : {0x30020011, 0x00181164, 0x00182010}) {
    const LoadedImage loaded = read(bare.with(tag, "DS", "3\\0.25"));
    CHECK(loaded.image.grid().spacing == std::array{0.25, 3.0, 1.0});
    CHECK(loaded.warnings.empty());
  }
  for (const DicomElements& none : {bare, bare.with(spacingTag, "DS", ""), bare.with(spacingTag, "DS", "0\\0")}) {
    const LoadedImage loaded = read(none);
    CHECK(loaded.image.grid().spacing == std::array{1.0, 1.0, 1.0});
    checkOneWarning(loaded.warnings, path, "--spacing");
  }
  checkOneWarning(read(framesOf({0, 1})).warnings, path, "taken as 1 mm");
  checkOneWarning(read(framesOf({0, 1}).with(thicknessTag, "DS", "7")).warnings, path, "thickness of 7 mm");
  for (const std::uint32_t heights : {0x3004000c, 0x00182005}) {
    const LoadedImage loaded = read(framesOf({2, 1, 0}).with(heights, "DS", R"(5\2.5\0)"));
    CHECK(valuesOf(loaded.image) == pattern(60));
    CHECK(loaded.image.grid().spacing[2] == 2.5);
    CHECK(loaded.warnings.empty());
  }
}

TEST_CASE_FIXTURE(OneDicom, "the frames of a film are times, whatever its thickness") {
  const DicomElements thick = framesOf({0, 1, 2}).with(thicknessTag, "DS", "5");
  for (const DicomElements& film :
       {thick.with(0x00181063, "DS", "40"), thick.with(0x00181065, "DS", R"(0\40\45)"),
        framesOf({0, 1, 2}).with(modalityTag, "CS", "US"), thick.withItems(0x52009229, {groupsAt(7)}),
        framesOf({2, 0, 1})
            .with(stepTag, "DS", "5")
            .withWords(0x00540030, {2, 1, 1})
            .withWords(0x00540100, {1, 1, 2})}) {
    const LoadedImage loaded = read(film);
    CHECK(loaded.image.grid().dimension == 2);
    REQUIRE(loaded.image.frames() == 3);
    CHECK(valuesOf(loaded.image.frame(1)) == sliceValues(1));
    CHECK(valuesOf(loaded.image) == pattern(60));
    CHECK(loaded.warnings.empty());
  }
  checkOneWarning(read(thick.withWords(0x00540090, {1, 2, 3})).warnings, path, "differ in angle");

  const DicomElements film = thick.with(0x00181063, "DS", "40");
  write(film);
  scratch.write("b.dcm", film.with(0x00200013, "IS", "2").file());
  checkRefused(scratch.folder(), "load it alone");
}

TEST_CASE_FIXTURE(OneDicom, "an enhanced file whose positions repeat is a series of volumes") {
  const auto at = [](double z, double time) {
    return groupsAt(z).withItems(0x00209111, {DicomElements{}.with(0x00209128, "UL", little<std::uint32_t>({time}))});
  };
  const Image image =
      read(framesOf({3, 1, 0, 2}).withItems(frameGroupsTag, {at(4, 256), at(4, 1), at(0, 1), at(0, 256)})).image;
  CHECK(image.frames() == 2);
  checkSameGeometry(image.grid(), {3, {5, 4, 2}, {0.5, 2, 4}, {1, 2, 0}});
  CHECK(valuesOf(image) == pattern(80));
}

TEST_CASE_FIXTURE(OneDicom, "the slices that a segmentation leaves out are empty") {
  const DicomElements gaps = segmentation({{1, 7, {19}}, {1, 1, {0}}, {1, 4, {6}}}, {1});
  const auto checkFilled = [](const LoadedImage& loaded) {
    checkSameGeometry(loaded.image.grid(), {3, {5, 4, 7}, {0.5, 2, 3}, {1, 2, 3}});
    CHECK(valuesOf(loaded.image) == zerosBut(140, {{0, 1}, {66, 1}, {139, 1}}));
    return loaded.warnings;
  };
  CHECK(checkFilled(read(gaps)).empty());
  checkOneWarning(checkFilled(read(gaps.without(stepTag).with(thicknessTag, "DS", "3"))), path, "thickness of 3 mm");
  checkOneWarning(read(gaps.with(stepTag, "DS", "4")).warnings, path, "left out");
  checkRefused(write(gaps.without(stepTag)), "left out");
  checkRefused(write(segmentation({{1, 0, {}}, {1, 1, {}}, {1, 2.5, {}}}, {1})), "unevenly spaced");
  checkRefused(write(segmentation({{1, 0, {}}, {1, 1e9, {}}}, {1})), "limit");
  checkRefused(write(segmentation({{1, 0, {}}, {1, 0, {}}}, {1})), "same position");
}

TEST_CASE_FIXTURE(OneDicom, "segments keep their numbers, and those that overlap go to further frames") {
  const LoadedImage apart = read(segmentation({{300, 0, {1}}, {2, 0, {2}}, {2, 2, {3}}}, {1, 2, 300}));
  CHECK(valuesOf(apart.image) == zerosBut(60, {{1, 300}, {2, 2}, {43, 2}}));
  CHECK(apart.warnings.empty());
  CHECK(valuesOf(read(segmentation({{2, 0, {5}}}, {1, 2})).image) == zerosBut(20, {{5, 2}}));

  const DicomElements nested = segmentation({{1, 0, {1, 2}}, {2, 0, {2}}, {2, 1, {0}}, {3, 1, {0}}}, {1, 2, 3, 4});
  const LoadedImage layers = read(nested);
  REQUIRE(layers.image.frames() == 2);
  CHECK(valuesOf(layers.image.frame(0)) == zerosBut(40, {{1, 1}, {2, 1}, {20, 3}}));
  CHECK(valuesOf(layers.image.frame(1)) == zerosBut(40, {{2, 2}, {20, 2}}));
  checkOneWarning(layers.warnings, path, "segments overlap");

  for (const std::string& whole : {path.string(), scratch.folder().string()}) {
    for (const char* choice : {"#3", "#part 3"})
      CHECK(valuesOf(readImage(whole + choice).image) == zerosBut(40, {{20, 1}}));
    CHECK(valuesOf(readImage(whole + "#4").image) == Values(40));
    checkRefused(whole + "#liver", R"(none of its segments: #1 "Part 1", #2)");
  }
}

TEST_CASE_FIXTURE(OneDicom, "segments of fractions are frames, and a label map keeps its values") {
  const auto inBytes = [](const DicomElements& elements, const char* type, const char* colours) {
    return elements.inBytes(1, colours)
        .with(0x00620001, "CS", type)
        .with(pixelsTag, "OB", little<std::uint8_t>(pattern(40)));
  };
  const LoadedImage fractions =
      read(inBytes(segmentation({{1, 0, {}}, {2, 0, {}}}, {1, 2}), "FRACTIONAL", "MONOCHROME2"));
  CHECK(fractions.image.frames() == 2);
  CHECK(valuesOf(fractions.image) == pattern(40));
  checkOneWarning(fractions.warnings, path, "segments");

  Values filled = pattern(40);
  filled.insert(filled.begin() + 20, 20, 0);
  const DicomElements labels =
      segmentation({{1, 0, {}}, {1, 2, {}}}, {1, 2}).withItems(frameGroupsTag, {groupsAt(0), groupsAt(6)});
  CHECK(valuesOf(read(inBytes(labels, "LABELMAP", "PALETTE COLOR")).image) == filled);
}

TEST_CASE_FIXTURE(OneDicom, "a Modality LUT maps stored values, before white is made the largest") {
  const auto mapped = [&](const DicomElements& table, const DicomElements& image, bool explicitVr = true) {
    Values stored{-3, -2, -1, 0, 1};
    stored.resize(20);
    const DicomElements whole =
        image.withItems(0x00283000, {table}, explicitVr).with(pixelsTag, "OW", little<std::int16_t>(stored));
    Values values = valuesOf(read(whole, explicitVr ? ".1" : "").image);
    values.resize(5);
    return values;
  };
  const DicomElements words =
      DicomElements{}.withWords(0x00283002, {3, -2, 16}, "SS").withWords(0x00283006, {60000, 7, 9}, "OW");
  CHECK(mapped(words, dicomSlice()) == Values{60000, 60000, 7, 9, 9});
  CHECK(mapped(words, dicomSlice(), false) == Values{60000, 60000, 7, 9, 9});
  CHECK(mapped(words, dicomSlice().with(0x00280004, "CS", "MONOCHROME1")) == Values{5535, 5535, 65528, 65526, 65526});
  const DicomElements bytes = words.withWords(0x00283002, {4, -2, 8}, "SS").with(0x00283006, "OW", "\xc8\x02\x03\x04");
  CHECK(mapped(bytes, dicomSlice()) == Values{200, 200, 2, 3, 4});
  checkRefused(write(dicomSlice().withItems(0x00283000, {words.withWords(0x00283002, {0, 0, 16})})), "Modality LUT");
}

TEST_CASE_FIXTURE(OneDicom, "a segmented palette may be in bytes, and a damaged one is refused") {
  const auto withSegments = [](double bits, const std::string& segments) {
    DicomElements image =
        dicomSlice().inBytes(1, "PALETTE COLOR").with(pixelsTag, "OB", little<std::uint8_t>(pattern(20, 6)));
    for (std::uint32_t colour = 0; colour < 3; ++colour)
      image = image.withWords(0x00281101 + colour, {6, 0, bits}).with(0x00281221 + colour, "OW", segments);
    return image;
  };
  // One entry, a line to 60, one entry, and the line again from there.
  const Values table{20, 40, 60, 100, 80, 60};
  Values wanted;
  for (const double index : pattern(20, 6)) wanted.insert(wanted.end(), 3, table[static_cast<std::size_t>(index)]);
  CHECK(
      valuesOf(read(withSegments(8, little<std::uint8_t>({0, 1, 20, 1, 2, 60, 0, 1, 100, 2, 1, 3, 0, 0, 0}))).image) ==
      wanted);
  CHECK(valuesOf(read(withSegments(8, little<std::uint16_t>({0, 1, 20, 1, 2, 60, 0, 1, 100, 2, 1, 6, 0}))).image) ==
        wanted);
  for (const Values& damaged :
       {Values{0, 2, 1, 2}, Values{1, 6, 9}, Values{0, 1, 5, 2, 1, 6, 0}, Values{0, 1, 5, 3, 5, 0}})
    checkRefused(write(withSegments(16, little<std::uint16_t>(damaged))), "segmented palette");
}

TEST_CASE_FIXTURE(OneDicom, "what is not read is named, and not called damaged") {
  const auto checkNamed = [&](const std::filesystem::path& target, const char* name) {
    const std::string message = errorOf([&] { readImage(target); });
    checkNamesFileAndCause(message, target, name);
    for (const char* slur : {"damaged", "truncated"}) CHECK(message.find(slur) == std::string::npos);
  };
  const std::pair<const char*, const char*> classes[] = {{"1.3.10", "DICOMDIR"},
                                                         {"5.1.4.1.1.481.3", "RTSTRUCT"},
                                                         {"5.1.4.1.1.481.5", "RTPLAN"},
                                                         {"5.1.4.1.1.88.22", "report"}};
  for (const auto& [uid, name] : classes) {
    checkNamed(write(DicomElements{}.with(0x00080016, "UI", fmt::format("1.2.840.10008.{}", uid))), name);
    checkNamed(scratch.folder(), name);
  }
  const std::pair<const char*, const char*> codings[] = {{".4.201", "HTJ2K"},
                                                         {".4.203", "HTJ2K"},
                                                         {".4.102.1", "video"},
                                                         {".4.110", "JPEG XL"},
                                                         {".8.1", "1.2.840.10008.1.2.8.1"}};
  for (const auto& [syntax, name] : codings)
    checkNamed(write(framesOf({0, 1}).with(pixelsTag, "OB", dicomFragments({"pixels"})), syntax), name);
  const auto slideOf = [](const DicomElements& tiles, double width) {
    return tiles.with(0x00480006, "UL", little<std::uint32_t>({width}));
  };
  checkNamed(write(slideOf(framesOf({0, 1}), 10)), "slide in tiles");
  checkNamed(write(slideOf(framesOf({0}), 10)), "slide in tiles");
  CHECK(valuesOf(read(slideOf(framesOf({0}), 5)).image) == pattern(20));
}

TEST_CASE_FIXTURE(OneDicom, "endless nesting is refused") {
  DicomElements nested;
  for (int depth = 0; depth < 70; ++depth) nested = DicomElements{}.withItems(0x00081140, {nested});
  checkRefused(write(dicomSlice().withItems(0x00081140, {nested})), "limit of 64");
}
