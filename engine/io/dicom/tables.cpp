#include "io/dicom/tables.hpp"

#include <cmath>

namespace voxql::io {
namespace {

using TableEntries = std::vector<std::uint16_t>;

/// With room for its entries.
LookupTable describedTable(const DicomFile& file, const DicomItem& item, DicomTag descriptor, Bytes name) {
  const std::vector<double> fields = item.numbers(descriptor, 3);
  if (fields.empty()) refuse("its {} is missing", name);
  const bool isSigned = file.word(tag::pixelRepresentation) == 1 || item.element(descriptor).representation == "SS";
  const auto first = static_cast<std::uint16_t>(fields[1]);
  return {isSigned ? static_cast<std::int16_t>(first) : first, std::min(static_cast<unsigned>(fields[2]), 16U),
          TableEntries(fields[0] == 0 ? 65536 : static_cast<std::size_t>(fields[0]))};
}

TableEntries unpackedEntries(Bytes data, bool inWords, std::endian order) {
  TableEntries entries(data.size() / (inWords ? 2 : 1));
  for (std::size_t at = 0; at < entries.size(); ++at)
    entries[at] = inWords ? numberAt<std::uint16_t>(data, 2 * at, order) : numberAt<std::uint8_t>(data, at);
  return entries;
}

/// Entries of 8 bits are found both packed and in words.
void fillTable(LookupTable& table, Bytes data, std::endian order, Bytes name) {
  const std::size_t count = table.entries.size();
  if (data.size() < count) refuse("its {} is missing or truncated", name);
  if (data.size() < 2 * count) table.bits = 8;
  table.entries = unpackedEntries(data, data.size() >= 2 * count, order);
  table.entries.resize(count);
}

/// Expands a segmented palette, as PS3.3 C.7.9.2 describes it.
class PaletteSegments {
 public:
  // The first segment is a list, so a stream of words starts with two zero bytes.
  PaletteSegments(Bytes data, std::endian order, std::size_t count)
      : width_(data.size() > 1 && data[1] != 0 ? 1 : 2),
        codes_(unpackedEntries(data, width_ == 2, order)),
        count_(count) {}

  TableEntries expand() {
    for (std::size_t at = 0; entries_.size() < count_;) at = code(at) == repeat ? repeatFrom(at) : append(at);
    entries_.resize(count_);
    return entries_;
  }

 private:
  enum SegmentType { list, line, repeat };

  [[noreturn]] static void refuseSegments() { refuse("its segmented palette is truncated or damaged"); }

  std::size_t code(std::size_t at) const {
    if (at >= codes_.size()) refuseSegments();
    return codes_[at];
  }

  /// These return where the next segment starts.
  std::size_t append(std::size_t at) {
    const std::size_t length = code(at + 1);
    if (code(at) == list) {
      for (std::size_t i = 0; i < length; ++i) entries_.push_back(code(at + 2 + i));
      return at + 2 + length;
    }
    if (code(at) != line || entries_.empty()) refuseSegments();
    const double from = entries_.back(), rise = static_cast<double>(code(at + 2)) - from;
    for (std::size_t i = 1; i <= length; ++i)
      entries_.push_back(std::lrint(from + rise * static_cast<double>(i) / static_cast<double>(length)));
    return at + 3;
  }

  std::size_t repeatFrom(std::size_t at) {
    // An offset of 32 bits, in bytes, with its low part first.
    const std::size_t parts = 4 / width_;
    std::size_t offset = 0;
    for (std::size_t part = 0; part < parts; ++part) offset |= code(at + 2 + part) << 8 * width_ * part;
    for (std::size_t left = code(at + 1), from = offset / width_; left > 0 && entries_.size() < count_; --left) {
      // Repeats of empty segments could take hours.
      if (code(from + 1) == 0) refuseSegments();
      from = append(from);
    }
    return at + 2 + parts;
  }

  std::size_t width_;
  TableEntries codes_;
  std::size_t count_;
  TableEntries entries_;
};

}  // namespace

std::optional<LookupTable> modalityTable(const DicomFile& file) {
  const std::span<const DicomItem> items = file.items(tag::modalityTables);
  if (items.empty() || items.front().elements.empty()) return std::nullopt;
  LookupTable table = describedTable(file, items.front(), tag::tableDescriptor, "Modality LUT");
  fillTable(table, items.front().element(tag::tableData).value, file.order, "Modality LUT");
  return table;
}

LookupTable paletteTable(const DicomFile& file, unsigned colour) {
  const auto ofColour = [&](DicomTag red) { return DicomTag{red.code + colour, red.form}; };
  const DicomTag descriptor =
      file.has(ofColour(tag::redDescriptor)) ? ofColour(tag::redDescriptor) : tag::redDescriptor;
  LookupTable table = describedTable(file, file, descriptor, "palette");
  if (file.has(ofColour(tag::redSegments)) && !file.has(ofColour(tag::redTable))) {
    const Bytes segments = file.element(ofColour(tag::redSegments)).value;
    table.entries = PaletteSegments(segments, file.order, table.entries.size()).expand();
  } else {
    fillTable(table, file.element(ofColour(tag::redTable)).value, file.order, "palette");
  }
  for (std::uint16_t& entry : table.entries) entry >>= table.bits > 8 ? 8 : 0;
  return table;
}

}  // namespace voxql::io
