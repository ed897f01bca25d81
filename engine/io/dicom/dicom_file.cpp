#include "io/dicom/dicom_file.hpp"

#include <cmath>

#include "core/encoding.hpp"
#include "core/limits.hpp"
#include "io/compression.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

constexpr std::size_t dicomPreamble = 128;
constexpr std::uint32_t undefinedLength = 0xffffffff;
constexpr std::uint32_t itemTag = 0xfffee000;
constexpr std::uint32_t itemEndTag = 0xfffee00d;
constexpr std::uint32_t sequenceEndTag = 0xfffee0dd;

bool hasPreamble(Bytes start) { return start.size() >= dicomPreamble + 4 && start.substr(dicomPreamble, 4) == "DICM"; }

bool namesRepresentation(Bytes bytes, std::size_t element) {
  return std::ranges::all_of(slice(bytes, element + 4, 2), [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

class ElementWalker {
 public:
  ElementWalker(DicomFile& file, Bytes bytes, std::size_t at) : file_(file), bytes_(bytes), at_(at) {}

  /// Reads the file's own group, which is always little-endian, and returns where the data set starts.
  std::size_t walkMetaGroup() {
    while (numberAt<std::uint16_t>(bytes_, at_) == 2) {
      const Head head = takeHead(namesRepresentation(bytes_, at_));
      keep(head, &file_);
    }
    return at_;
  }

  void walkDataSet() {
    // The stated transfer syntax is wrong about this often enough.
    const bool explicitVr = namesRepresentation(bytes_, at_);
    while (at_ < bytes_.size() && !file_.pixelTag) {
      const Head head = takeHead(explicitVr);
      file_.pixelTag = among(head, {tag::pixels, tag::floatPixels, tag::doublePixels});
      if (file_.pixelTag && head.length == undefinedLength) {
        file_.fragments = takeFragments();
      } else if (among(head, {tag::sharedGroups, tag::frameGroups, tag::detectors, tag::regions, tag::segments,
                              tag::modalityTables})) {
        walkItems(head, explicitVr, 1,
                  [&] { return &file_.sequences[head.tag].emplace_back(DicomItem{.order = file_.order}); });
      } else if (head.length == undefinedLength) {
        walkSequence(head, explicitVr, 1, nullptr);
      } else {
        keep(head, &file_);
      }
    }
  }

 private:
  struct Head {
    std::uint32_t tag;
    Bytes representation;
    std::uint32_t length;
  };

  static bool isPublic(std::uint32_t tag) { return (tag >> 16) % 2 == 0; }

  static std::optional<DicomTag> among(const Head& head, std::initializer_list<DicomTag> tags) {
    const DicomTag* const found = std::ranges::find(tags, head.tag, &DicomTag::code);
    return found == tags.end() ? std::nullopt : std::optional(*found);
  }

  void keep(const Head& head, DicomItem* sink) {
    const Bytes value = takeValue(head.length);
    if (sink != nullptr && isPublic(head.tag) && !value.empty())
      sink->elements[head.tag] = {head.representation, value};
  }

  Bytes takeValue(std::size_t length) {
    const Bytes value = slice(bytes_, at_, length);
    at_ += length;
    return value;
  }

  template <typename T>
  std::uint32_t take() {
    return numberAt<T>(takeValue(sizeof(T)), 0, file_.order);
  }

  Head takeHead(bool explicitVr) {
    const std::uint32_t group = take<std::uint16_t>();
    const std::uint32_t tag = group << 16 | take<std::uint16_t>();
    if (!explicitVr || group == itemTag >> 16) return {tag, {}, take<std::uint32_t>()};
    const Bytes representation = takeValue(2);
    constexpr std::array<Bytes, 13> longOnes{"OB", "OD", "OF", "OL", "OV", "OW", "SQ",
                                             "SV", "UC", "UN", "UR", "UT", "UV"};
    const std::uint32_t shortLength = take<std::uint16_t>();
    return {tag, representation,
            std::ranges::binary_search(longOnes, representation) ? take<std::uint32_t>() : shortLength};
  }

  std::vector<Bytes> takeFragments() {
    std::vector<Bytes> items;
    for (Head item = takeHead(false); item.tag != sequenceEndTag; item = takeHead(false)) {
      if (item.tag != itemTag) refuse("its compressed pixels are damaged at byte {}", at_);
      items.push_back(takeValue(item.length));
    }
    if (items.size() < 2) refuse("it is truncated: its compressed pixels are missing");
    // The first is a table of offsets, which may be empty.
    return {items.begin() + 1, items.end()};
  }

  /// Calls `step` until it returns false or `length` bytes are passed.
  template <typename Step>
  void walk(std::uint32_t length, Step step) {
    const bool bounded = length != undefinedLength;
    const std::size_t end = bounded ? at_ + slice(bytes_, at_, length).size() : Bytes::npos;
    while (at_ < end && step()) {
    }
    if (bounded && at_ != end) refuse("its DICOM header is damaged at byte {}", at_);
  }

  /// Keeps the elements of each item where `sinkForItem` says.
  template <typename SinkForItem>
  void walkItems(const Head& sequence, bool explicitVr, std::size_t depth, SinkForItem sinkForItem) {
    if (depth > limits::dicomNesting) refuse("its sequences nest past the limit of {}", limits::dicomNesting);
    explicitVr = explicitVr && sequence.representation != "UN";
    walk(sequence.length, [&] {
      const Head item = takeHead(false);
      if (item.tag == sequenceEndTag) return false;
      if (item.tag != itemTag) refuse("its DICOM header is damaged at byte {}", at_);
      DicomItem* const sink = sinkForItem();
      walk(item.length, [&] { return walkNestedElement(explicitVr, depth, sink); });
      return true;
    });
  }

  void walkSequence(const Head& sequence, bool explicitVr, std::size_t depth, DicomItem* sink) {
    walkItems(sequence, explicitVr, depth, [sink] { return sink; });
  }

  bool walkNestedElement(bool explicitVr, std::size_t depth, DicomItem* sink) {
    const Head head = takeHead(explicitVr);
    if (head.tag == itemEndTag) return false;
    // What lies deeper in a frame's groups is about other images.
    DicomItem* const innerSink = depth == 1 && isPublic(head.tag) ? sink : nullptr;
    const bool opensItem = head.length >= 8 && bytes_.substr(at_).starts_with(Bytes("\xfe\xff\x00\xe0", 4));
    if (head.tag == tag::pixels.code && head.length == undefinedLength) {
      // A compressed icon.
      takeFragments();
    } else if (head.length == undefinedLength || (innerSink != nullptr && (head.representation == "SQ" || opensItem))) {
      walkSequence(head, explicitVr, depth + 1, innerSink);
    } else {
      keep(head, sink);
    }
    return true;
  }

  DicomFile& file_;
  Bytes bytes_;
  std::size_t at_;
};

[[noreturn]] void refuseElement(DicomTag tag, Bytes text) {
  refuse("its DICOM element ({:04X},{:04X}) is damaged: \"{}\"", tag.code >> 16, tag.code & 0xffff, excerpt(text));
}

template <typename T>
std::optional<double> binaryNumber(Bytes value, std::size_t index, std::endian order) {
  if (index >= value.size() / sizeof(T)) return std::nullopt;
  const double number = numberAt<T>(value, index * sizeof(T), order);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

bool isDicom(Bytes start) {
  if (hasPreamble(start)) return true;
  // Old files start with their first element.
  if (start.size() < 8) return false;
  const auto group = numberAt<std::uint16_t>(start, 0);
  return (group == 2 || group == 8) && numberAt<std::uint16_t>(start, 2) <= 0x18 &&
         (namesRepresentation(start, 0) || numberAt<std::uint32_t>(start, 4) < 256);
}

DicomFile::DicomFile(const OpenFile& file) : name(file.path().filename()), contents(file.readFrom(0)) {
  Bytes bytes = contents.bytes();
  std::size_t start = ElementWalker(*this, bytes, hasPreamble(bytes) ? dicomPreamble + 4 : 0).walkMetaGroup();
  const Bytes syntax = text(tag::transferSyntax);
  if (syntax == "1.2.840.10008.1.2.2") order = std::endian::big;
  if (syntax == "1.2.840.10008.1.2.1.99") {
    inflated = inflateBare(bytes.substr(start));
    bytes = inflated.bytes();
    start = 0;
  }
  ElementWalker(*this, bytes, start).walkDataSet();
  std::vector<DicomItem>& shared = sequences[tag::sharedGroups.code];
  shared.resize(1);
  shared.front().outer = this;
  for (DicomItem& frame : sequences[tag::frameGroups.code]) frame.outer = shared.data();
}

const DicomItem* DicomItem::holderOf(DicomTag tag) const {
  return elements.contains(tag.code) ? this : outer != nullptr ? outer->holderOf(tag) : nullptr;
}

DicomItem::Element DicomItem::element(DicomTag tag) const {
  const DicomItem* const holder = holderOf(tag);
  return holder != nullptr ? holder->elements.at(tag.code) : Element{};
}

Bytes DicomItem::text(DicomTag tag) const {
  const Bytes padded = element(tag).value;
  return trimmed(padded.substr(0, padded.find('\0')));
}

std::string DicomItem::shown(DicomTag tag) const {
  // No such text has more than 64 letters.
  std::string typed(text(tag).substr(0, 256));
  const auto isControl = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  std::ranges::replace_if(typed, isControl, '?');
  return readable(typed);
}

std::vector<double> DicomItem::numbers(DicomTag tag, std::size_t count) const {
  const bool isText = tag.form == DicomTag::decimals;
  Bytes rest = isText ? text(tag) : element(tag).value;
  std::vector<double> values;
  for (const bool present = !rest.empty(); present && values.size() < count;) {
    const auto next = isText ? parsed<double>(takeWord(rest, "\\ ")) : number(tag, values.size());
    if (!next || !std::isfinite(*next)) refuseElement(tag, text(tag));
    values.push_back(*next);
  }
  return values;
}

std::optional<double> DicomItem::number(DicomTag tag, std::size_t index) const {
  const DicomItem* const holder = holderOf(tag);
  if (holder == nullptr) return std::nullopt;
  const Bytes value = holder->element(tag).value;
  switch (tag.form) {
    case DicomTag::uint16: return binaryNumber<std::uint16_t>(value, index, holder->order);
    case DicomTag::uint32: return binaryNumber<std::uint32_t>(value, index, holder->order);
    case DicomTag::float32: return binaryNumber<float>(value, index, holder->order);
    case DicomTag::float64: return binaryNumber<double>(value, index, holder->order);
    default: break;
  }
  const std::vector<double> values = numbers({tag.code, DicomTag::decimals}, index + 1);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

unsigned DicomItem::word(DicomTag tag, unsigned otherwise) const {
  return static_cast<unsigned>(number(tag).value_or(otherwise));
}

std::span<const DicomItem> DicomFile::items(DicomTag sequence) const {
  const auto found = sequences.find(sequence.code);
  return found == sequences.end() ? std::span<const DicomItem>() : found->second;
}

const DicomItem& DicomFile::frameItem(std::size_t frame) const {
  const std::span<const DicomItem> frames = items(tag::frameGroups);
  return frame < frames.size() ? frames[frame] : items(tag::sharedGroups).front();
}

Bytes DicomFile::storageClass() const { return text(has(tag::storageClass) ? tag::storageClass : tag::sopClass); }

std::string DicomSlice::name() const {
  return file->frameCount() > 1 ? fmt::format("frame {} of {}", frame + 1, file->name) : file->name;
}

std::size_t DicomFile::frameCount() const {
  const double count = number(tag::frameCount).value_or(1);
  if (count < 0 || count > limits::axisLength)
    refuse("its {} frames are outside the limit of 1 to {}", count, limits::axisLength);
  return std::max<std::size_t>(static_cast<std::size_t>(count), 1);
}

}  // namespace voxql::io
