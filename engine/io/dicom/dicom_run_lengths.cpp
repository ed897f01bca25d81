// GDCM mixes up the bytes of 16-bit colour in this coding, and it is simple enough to need no child process.
#include "io/dicom/dicom.hpp"

namespace voxql::io {
namespace {

[[noreturn]] void refuseRuns() { refuse("its compressed pixels are truncated or damaged"); }

/// Fills every `stride`th byte of `room`. What follows in the segment is padding.
void unpackSegment(Bytes segment, Room room, std::size_t stride) {
  for (std::size_t at = 0; at < room.size();) {
    if (segment.empty()) refuseRuns();
    const auto code = numberAt<std::int8_t>(segment, 0);
    segment.remove_prefix(1);
    if (code == -128) continue;
    const std::size_t count = std::abs(code) + 1;
    const std::size_t stored = code < 0 ? 1 : count;
    if (stored > segment.size() || at + (count - 1) * stride >= room.size()) refuseRuns();
    for (std::size_t i = 0; i < count; ++i, at += stride) room[at] = segment[code < 0 ? 0 : i];
    segment.remove_prefix(stored);
  }
}

/// A frame has a segment for each byte of each sample, high byte first, after a header of their offsets.
void unpackFrame(Bytes frame, std::size_t samples, std::size_t width, Room room) {
  constexpr std::size_t headerBytes = 64;
  const std::size_t segments = samples * width;
  if (frame.size() < headerBytes || numberAt<std::uint32_t>(frame, 0) != segments) refuseRuns();
  const auto startOf = [&](std::size_t segment) -> std::size_t {
    return segment == segments ? frame.size() : numberAt<std::uint32_t>(frame, 4 * (segment + 1));
  };
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const std::size_t start = startOf(segment);
    const std::size_t end = startOf(segment + 1);
    if (start < headerBytes || start > end || end > frame.size()) refuseRuns();
    unpackSegment(frame.substr(start, end - start), room.subspan(segment), segments);
  }
  convertByteOrder(room, width, std::endian::big);
}

}  // namespace

void unpackRunLengths(const DicomFile& file, std::size_t samples, std::size_t width, Room frames) {
  Bytes items = file.value(DicomTag::pixels);
  const auto takeItem = [&items] {
    const Bytes item = slice(items, 8, numberAt<std::uint32_t>(items, 4));
    items.remove_prefix(8 + item.size());
    return item;
  };
  // The table of offsets.
  takeItem();
  const std::size_t frameBytes = frames.size() / file.frameCount();
  for (; !frames.empty(); frames = frames.subspan(frameBytes)) {
    unpackFrame(takeItem(), samples, width, frames.first(frameBytes));
  }
}

}  // namespace voxql::io
