#include "core/limits.hpp"
#include "io/compression.hpp"
#include "io/dicom/dicom.hpp"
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
      file_.elements[DicomTag{head.tag}] = takeValue(head.length);
    }
    return at_;
  }

  void walkDataSet() {
    // The stated transfer syntax is wrong about this often enough.
    const bool explicitVr = namesRepresentation(bytes_, at_);
    while (at_ < bytes_.size() && !file_.pixelTag) {
      const Head head = takeHead(explicitVr);
      const DicomTag tag{head.tag};
      if (tag == DicomTag::pixels || tag == DicomTag::floatPixels || tag == DicomTag::doublePixels) {
        file_.pixelTag = tag;
        file_.pixelWords = head.representation == "OW";
        file_.elements[tag] = head.length == undefinedLength ? takeFragments() : takeValue(head.length);
      } else if (tag == DicomTag::sharedGroups || tag == DicomTag::frameGroups) {
        walkItems(head, explicitVr, 1,
                  [&] { return tag == DicomTag::sharedGroups ? &file_.shared : &file_.frames.emplace_back(); });
      } else if (head.length == undefinedLength) {
        walkSequence(head, explicitVr, 1, nullptr);
      } else {
        const Bytes value = takeValue(head.length);
        if (isPublic(head.tag)) file_.elements[tag] = value;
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

  Bytes takeFragments() {
    const std::size_t first = at_;
    for (Head item = takeHead(false); item.tag != sequenceEndTag; item = takeHead(false), ++file_.fragments) {
      if (item.tag != itemTag) refuse("its compressed pixels are damaged at byte {}", at_);
      takeValue(item.length);
    }
    if (file_.fragments < 2) refuse("it is truncated: its compressed pixels are missing");
    return bytes_.substr(first, at_ - first);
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

  /// Keeps the public elements of each item, at any depth, where `sinkForItem` says.
  template <typename SinkForItem>
  void walkItems(const Head& sequence, bool explicitVr, std::size_t depth, SinkForItem sinkForItem) {
    if (depth > limits::dicomNesting) refuse("its sequences nest past the limit of {}", limits::dicomNesting);
    explicitVr = explicitVr && sequence.representation != "UN";
    walk(sequence.length, [&] {
      const Head item = takeHead(false);
      if (item.tag == sequenceEndTag) return false;
      if (item.tag != itemTag) refuse("its DICOM header is damaged at byte {}", at_);
      DicomFile::Elements* const sink = sinkForItem();
      walk(item.length, [&] { return walkNestedElement(explicitVr, depth, sink); });
      return true;
    });
  }

  void walkSequence(const Head& sequence, bool explicitVr, std::size_t depth, DicomFile::Elements* sink) {
    walkItems(sequence, explicitVr, depth, [sink] { return sink; });
  }

  bool walkNestedElement(bool explicitVr, std::size_t depth, DicomFile::Elements* sink) {
    const Head head = takeHead(explicitVr);
    if (head.tag == itemEndTag) return false;
    if (!isPublic(head.tag)) sink = nullptr;
    const bool opensItem = head.length >= 8 && bytes_.substr(at_).starts_with(Bytes("\xfe\xff\x00\xe0", 4));
    if (DicomTag{head.tag} == DicomTag::pixels && head.length == undefinedLength) {
      // A compressed icon.
      takeFragments();
      file_.fragments = 0;
    } else if (head.length == undefinedLength || (sink != nullptr && (head.representation == "SQ" || opensItem))) {
      walkSequence(head, explicitVr, depth + 1, sink);
    } else {
      const Bytes value = takeValue(head.length);
      if (sink != nullptr) sink->emplace(DicomTag{head.tag}, value);
    }
    return true;
  }

  DicomFile& file_;
  Bytes bytes_;
  std::size_t at_;
};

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
  const Bytes syntax = text(DicomTag::transferSyntax);
  if (syntax == "1.2.840.10008.1.2.2") order = std::endian::big;
  if (syntax == "1.2.840.10008.1.2.1.99") {
    inflated = inflateBare(bytes.substr(start));
    bytes = inflated.bytes();
    start = 0;
  }
  ElementWalker(*this, bytes, start).walkDataSet();
}

Bytes DicomFile::value(DicomTag tag, std::size_t frame) const {
  for (const Elements* place : {frame < frames.size() ? &frames[frame] : &shared, &shared, &elements}) {
    if (const auto found = place->find(tag); found != place->end()) return found->second;
  }
  return {};
}

Bytes DicomFile::text(DicomTag tag, std::size_t frame) const {
  const Bytes padded = value(tag, frame);
  return trimmed(padded.substr(0, padded.find('\0')));
}

std::vector<double> DicomFile::numbers(DicomTag tag, std::size_t count, std::size_t frame) const {
  Bytes rest = text(tag, frame);
  std::vector<double> values;
  for (const bool present = !rest.empty(); present && values.size() < count;) {
    const auto next = parsed<double>(takeWord(rest, "\\ "));
    if (!next || !std::isfinite(*next)) {
      const auto code = static_cast<std::uint32_t>(tag);
      refuse("its DICOM element ({:04X},{:04X}) is damaged: \"{}\"", code >> 16, code & 0xffff,
             excerpt(text(tag, frame)));
    }
    values.push_back(*next);
  }
  return values;
}

std::optional<double> DicomFile::number(DicomTag tag, std::size_t frame) const {
  const std::vector<double> values = numbers(tag, 1, frame);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

unsigned DicomFile::word(DicomTag tag, unsigned otherwise) const {
  const Bytes stored = value(tag);
  return stored.size() < 2 ? otherwise : numberAt<std::uint16_t>(stored, 0, order);
}

std::size_t DicomFile::frameCount() const {
  const double count = number(DicomTag::frameCount).value_or(1);
  if (count < 0 || count > limits::axisLength)
    refuse("its {} frames are outside the limit of 1 to {}", count, limits::axisLength);
  return std::max<std::size_t>(static_cast<std::size_t>(count), 1);
}

}  // namespace voxql::io
