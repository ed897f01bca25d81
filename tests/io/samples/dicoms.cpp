#include <fmt/format.h>

#include <cmath>

#include "samples/samples.hpp"

namespace voxql::test {
namespace {

constexpr std::uint32_t pixelData = 0x7fe00010;
constexpr double noLength = 0xffffffff;

std::string marker(double element, double length) {
  return little<std::uint16_t>({0xfffe, element}) + little<std::uint32_t>({length});
}

std::string jpegSegment(char marker, const std::string& body) {
  return std::string{'\xff', marker} + big<std::uint16_t>({static_cast<double>(body.size() + 2)}) + body;
}

/// A grey 5x4 stream of differences. The code of each is its count of bits, in 5 bits; 00000 also ends a block.
std::string jpegOfDifferences(char process, double precision, const Values& differences, bool inBlocks) {
  Values bits;
  const auto add = [&](int number, int count) {
    while (count-- > 0) bits.push_back(number >> count & 1);
  };
  for (const double each : differences) {
    const auto difference = static_cast<int>(each);
    const int count = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(difference))));
    add(count, 5);
    add(difference < 0 ? difference - 1 : difference, count);
    if (inBlocks) add(0, 5);
  }
  bits.resize((bits.size() + 7) / 8 * 8, 1);
  std::string coded;
  for (const char byte : packedRows(bits, bits.size(), 1))
    coded += byte == '\xff' ? std::string{byte, 0} : std::string{byte};
  const auto table = [](double kind) {
    Values fields{kind, 0, 0, 0, 0, 16};
    fields.resize(17);
    for (int count = 0; count < 16; ++count) fields.push_back(count);
    return jpegSegment('\xc4', little<std::uint8_t>(fields));
  };
  const std::string blockTables = jpegSegment('\xdb', '\0' + std::string(64, 1)) + table(0x10);
  return "\xff\xd8" + jpegSegment(process, little<std::uint8_t>({precision, 0, 4, 0, 5, 1, 1, 0x11, 0})) + table(0) +
         (inBlocks ? blockTables : "") +
         jpegSegment('\xda', little<std::uint8_t>(inBlocks ? Values{1, 1, 0, 0, 63, 0} : Values{1, 1, 0, 1, 0, 0})) +
         coded + "\xff\xd9";
}

/// One flat block, whose only coefficient is 8 times its distance from mid-grey.
std::string twelveBitJpegOf(double value) { return jpegOfDifferences('\xc1', 12, {8 * (value - 2048)}, true); }

/// A header of offsets, then for each channel its high bytes as one repeated 0 and its low bytes as one literal run.
std::string runLengthFrame(const Values& values) {
  const std::size_t channels = values.size() / 20;
  const std::string planes = little<std::uint8_t>(planesOf(values, channels));
  Values header{2 * static_cast<double>(channels)};
  std::string segments;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (const std::string& segment : {std::string{'\xed', '\0'}, '\x13' + planes.substr(20 * channel, 20) + '\0'}) {
      header.push_back(64 + static_cast<double>(segments.size()));
      segments += segment;
    }
  }
  header.resize(16);
  return little<std::uint32_t>(header) + segments;
}

std::string enhancedFile(const std::string& syntax) {
  const bool explicitVr = !syntax.empty();
  const auto group = [&](std::uint32_t tag, const DicomElements& inner, const DicomElements& others = {}) {
    return others.with(tag, "SQ", dicomItems({inner}, explicitVr));
  };
  std::vector<DicomElements> frames;
  std::string pixels;
  for (const std::size_t index : {1, 2, 0}) {
    frames.push_back(group(0x00209113, DicomElements{}.with(0x00200032, "DS", fmt::format("1\\2\\{}", 3 * index))));
    pixels += little<std::int16_t>(sliceValues(index));
  }
  const DicomElements shared = group(0x00289110, DicomElements{}.with(0x00280030, "DS", "2\\0.5"),
                                     group(0x00289145, DicomElements{}.with(0x00281053, "DS", "2")));
  return group(0x52009229, shared, dicomSlice().without(0x00200032).without(0x00280030))
      .with(0x00280008, "IS", "3")
      .with(0x52009230, "SQ", dicomItems(frames, explicitVr))
      .with(pixelData, "OW", pixels)
      .file(syntax);
}

}  // namespace

DicomElements DicomElements::with(std::uint32_t tag, const std::string& representation,
                                  const std::string& value) const {
  DicomElements changed = *this;
  changed[tag] = {representation, value + std::string(value.size() % 2, representation == "UI" ? '\0' : ' ')};
  return changed;
}

DicomElements DicomElements::withWord(std::uint32_t tag, double value) const {
  return with(tag, "US", little<std::uint16_t>({value}));
}

DicomElements DicomElements::withWords(std::uint32_t tag, const Values& values,
                                       const std::string& representation) const {
  return with(tag, representation,
              representation == "SS" ? little<std::int16_t>(values) : little<std::uint16_t>(values));
}

DicomElements DicomElements::withItems(std::uint32_t tag, const std::vector<DicomElements>& items,
                                       bool explicitVr) const {
  return with(tag, "SQ", dicomItems(items, explicitVr));
}

DicomElements DicomElements::inBytes(double samples, const std::string& colours) const {
  return withWord(0x00280002, samples)
      .with(0x00280004, "CS", colours)
      .withWord(0x00280100, 8)
      .withWord(0x00280101, 8)
      .withWord(0x00280102, 7)
      .withWord(0x00280103, 0);
}

DicomElements DicomElements::without(std::uint32_t tag) const {
  DicomElements changed = *this;
  changed.erase(tag);
  return changed;
}

std::string DicomElements::dataSet(bool explicitVr, std::endian order) const {
  std::string bytes;
  for (const auto& [tag, element] : *this) {
    auto [representation, value] = element;
    const bool words = representation == "US" || representation == "OW";
    for (std::size_t at = 0; words && order == std::endian::big && at < value.size(); at += 2)
      std::swap(value[at], value[at + 1]);
    const bool isLong = !explicitVr || representation[0] == 'O' || representation == "SQ";
    bytes += stored({static_cast<double>(tag >> 16), static_cast<double>(tag & 0xffff)}, VoxelType::uint16, order);
    if (explicitVr) bytes += representation + std::string(isLong ? 2 : 0, '\0');
    const double length = value.ends_with(marker(0xe0dd, 0)) ? noLength : static_cast<double>(value.size());
    bytes += stored({length}, isLong ? VoxelType::uint32 : VoxelType::uint16, order) + value;
  }
  return bytes;
}

std::string DicomElements::file(const std::string& syntax) const {
  const std::string meta = DicomElements{}
                               .with(0x00020002, "UI", at(0x00080016).second)
                               .with(0x00020010, "UI", "1.2.840.10008.1.2" + syntax)
                               .dataSet();
  const std::string metaLength =
      DicomElements{}.with(0x00020000, "UL", little<std::uint32_t>({static_cast<double>(meta.size())})).dataSet();
  const std::string data = dataSet(!syntax.empty(), syntax == ".2" ? std::endian::big : std::endian::little);
  return std::string(128, '\0') + "DICM" + metaLength + meta +
         (syntax == ".1.99" ? deflated(data, Wrapper::none) : data);
}

Values sliceValues(std::size_t index) {
  const Values volume = pattern(20 * (index + 1));
  return {volume.end() - 20, volume.end()};
}

std::string losslessJpegOf(const Values& values, int precision) {
  // Each pixel is foretold by the one to its left, or the first of a row by the one above.
  Values differences{values[0] - (1 << (precision - 1))};
  for (std::size_t at = 1; at < values.size(); ++at)
    differences.push_back(values[at] - values[at - (at % 5 == 0 ? 5 : 1)]);
  return jpegOfDifferences('\xc3', precision, differences, false);
}

DicomElements dicomSlice(std::size_t index) {
  return DicomElements{}
      .with(0x00080016, "UI", "1.2.840.10008.5.1.4.1.1.2")
      .with(0x00080018, "UI", fmt::format("2.25.1.{}", index))
      .with(0x0020000e, "UI", "2.25.1")
      .with(0x00200013, "IS", std::to_string(index + 1))
      .with(0x00200032, "DS", fmt::format("1\\2\\{}", 10 + 3 * index))
      .with(0x00200037, "DS", R"(1\0\0\0\1\0)")
      .withWord(0x00280002, 1)
      .with(0x00280004, "CS", "MONOCHROME2")
      .withWord(0x00280010, 4)
      .withWord(0x00280011, 5)
      .with(0x00280030, "DS", "2\\0.5")
      .withWord(0x00280100, 16)
      .withWord(0x00280101, 16)
      .withWord(0x00280102, 15)
      .withWord(0x00280103, 1)
      .with(pixelData, "OW", little<std::int16_t>(sliceValues(index)));
}

std::string runLengthSlice(std::size_t index) {
  return dicomSlice(index).with(pixelData, "OB", dicomFragments({runLengthFrame(sliceValues(index))})).file(".5");
}

std::string dicomItems(const std::vector<DicomElements>& items, bool explicitVr) {
  std::string bytes;
  for (const DicomElements& item : items)
    bytes += marker(0xe000, noLength) + item.dataSet(explicitVr) + marker(0xe00d, 0);
  return bytes + marker(0xe0dd, 0);
}

std::string dicomFragments(std::vector<std::string> frames) {
  std::string bytes = marker(0xe000, 0);
  for (std::string& frame : frames) {
    frame.append(frame.size() % 2, '\0');
    bytes += marker(0xe000, static_cast<double>(frame.size())) + frame;
  }
  return bytes + marker(0xe0dd, 0);
}

std::vector<Sample> dicomSamples() {
  const DicomElements slice = dicomSlice();
  const Values values = pattern(20);
  const Values rgb = pattern(60);
  const Values negative = pattern(20, 2048, -2048);
  const auto flat = [](const std::string& name, const std::string& bytes, const Values& read, double tolerance = 0) {
    return Sample{name + ".dcm", bytes, read,     {5, 4, 1}, static_cast<int>(read.size() / 20),
                  {0.5, 2, 1},   {},    tolerance};
  };
  const auto withPixels = [](const DicomElements& elements, const std::string& pixels) {
    return elements.with(pixelData, "OB", pixels);
  };
  const DicomElements frames = slice.with(0x00280008, "IS", "3").with(0x00180088, "DS", "3");
  const DicomElements icon = withPixels(DicomElements{}.withWord(0x00280010, 1), "xy");
  DicomElements palette = slice.inBytes(1, "PALETTE COLOR");
  for (std::uint32_t colour = 0; colour < 3; ++colour) {
    const Values table{paletteColours({0})[colour], paletteColours({1})[colour]};
    palette = palette.with(0x00281101 + colour, "US", little<std::uint16_t>({2, 0, 16}))
                  .with(0x00281201 + colour, "OW", little<std::uint16_t>(scaledValues(table, 257)));
  }
  // Two entries, a line of two more, and all four again.
  DicomElements segmented = slice.inBytes(1, "PALETTE COLOR");
  for (std::uint32_t colour = 0; colour < 3; ++colour) {
    segmented = segmented.withWords(0x00281101 + colour, {8, 0, 16})
                    .withWords(0x00281221 + colour, {0, 2, 256.0 * colour, 2560, 1, 2, 7680, 2, 2, 0, 0}, "OW");
  }
  Values segmentedColours;
  for (const double index : pattern(20, 8)) {
    const double step = std::fmod(index, 4);
    for (const double colour : {0, 1, 2}) segmentedColours.push_back(step == 0 ? colour : 10 * step);
  }
  const DicomElements squares = DicomElements{}.withWords(0x00283002, {4, 2, 16}).withWords(0x00283006, {4, 9, 16, 25});
  Values squared = pattern(20, 8);
  for (double& value : squared) value = std::pow(std::clamp(value, 2.0, 5.0), 2);
  const DicomElements twelveBits = slice.withWord(0x00280101, 12).withWord(0x00280102, 11).withWord(0x00280103, 0);
  Values greyAsYbr;
  Values greyAsRgb;
  for (const double value : values) {
    greyAsYbr.insert(greyAsYbr.end(), {value, 128, 128});
    greyAsRgb.insert(greyAsRgb.end(), 3, value);
  }
  const std::string runLengthFrames =
      dicomFragments({runLengthFrame(sliceValues(0)), runLengthFrame(sliceValues(1)), runLengthFrame(sliceValues(2))});
  const std::string geFile = std::string(128, '\0') + "DICM" +
                             DicomElements{}.with(0x00020010, "UI", "1.2.840.113619.5.2").dataSet() +
                             slice.with(pixelData, "OW", big<std::int16_t>(values)).dataSet(false);
  return {
      flat("explicit", slice.file(), values),
      flat("ge-big-endian", geFile, values),
      flat("implicit", slice.file(""), values),
      flat("big-endian", slice.file(".2"), values),
      flat("deflated", slice.file(".1.99"), values),
      flat("no-preamble", slice.dataSet(false), values),
      flat("icon", slice.with(0x00880200, "SQ", dicomItems({icon})).file(), values),
      flat("rescaled", slice.with(0x00281052, "DS", "-1024").with(0x00281053, "DS", "+0.5").file(),
           scaledValues(values, 0.5, -1024)),
      flat("12-bit",
           slice.withWord(0x00280101, 12)
               .withWord(0x00280102, 11)
               .with(pixelData, "OW", little<std::int16_t>(scaledValues(negative, 1, 4096)))
               .file(),
           negative),
      flat("white", withPixels(slice.inBytes(1, "MONOCHROME1"), little<std::uint8_t>(values)).file(),
           scaledValues(values, -1, 255)),
      flat("float",
           slice.without(pixelData).withWord(0x00280100, 32).with(0x7fe00008, "OF", little<float>(values)).file(),
           values),
      flat("rgb", withPixels(slice.inBytes(3, "RGB"), little<std::uint8_t>(rgb)).file(), rgb),
      flat("planes",
           withPixels(slice.inBytes(3, "RGB").withWord(0x00280006, 1), little<std::uint8_t>(planesOf(rgb, 3))).file(),
           rgb),
      flat("palette", withPixels(palette, little<std::uint8_t>(pattern(20, 2))).file(), paletteColours(pattern(20, 2))),
      flat("coded-ybr", withPixels(slice.inBytes(3, "YBR_FULL"), little<std::uint8_t>(greyAsYbr)).file(), greyAsRgb, 1),
      flat("segmented", withPixels(segmented, little<std::uint8_t>(pattern(20, 8))).file(), segmentedColours),
      flat("looked-up", withPixels(slice.withItems(0x00283000, {squares}), little<std::int16_t>(pattern(20, 8))).file(),
           squared),
      flat("coded-lossless",
           withPixels(twelveBits, dicomFragments({losslessJpegOf(pattern(20, 4096), 12)})).file(".4.70"),
           pattern(20, 4096)),
      flat("coded-12-bit", withPixels(twelveBits, dicomFragments({twelveBitJpegOf(3000)})).file(".4.51"),
           Values(20, 3000)),
      flat("nifti-preamble", NiftiFile{}.header().substr(0, 128) + slice.file().substr(128), values),
      flat("coded-rle", runLengthSlice(0), values),
      flat("deep-colour-rle",
           withPixels(slice.withWord(0x00280002, 3).with(0x00280004, "CS", "RGB").withWord(0x00280103, 0),
                      dicomFragments({runLengthFrame(rgb)}))
               .file(".5"),
           rgb),
      flat("coded-jpeg",
           withPixels(slice.inBytes(1, "MONOCHROME2"), dicomFragments({jpegOf(values, 5, 1)})).file(".4.50"), values,
           2),
      flat("coded-colour",
           withPixels(slice.inBytes(3, "YBR_FULL_422"), dicomFragments({jpegOf(rgb, 5, 3)})).file(".4.50"), rgb, 4),
      {"coded-frames.dcm", withPixels(frames, runLengthFrames).file(".5"), pattern(60)},
      {"frames.dcm", frames.with(pixelData, "OW", little<std::int16_t>(pattern(60))).file(), pattern(60)},
      {"enhanced.dcm", enhancedFile(".1"), scaledValues(pattern(60), 2)},
      {"enhanced-implicit.dcm", enhancedFile(""), scaledValues(pattern(60), 2)},
  };
}

}  // namespace voxql::test
