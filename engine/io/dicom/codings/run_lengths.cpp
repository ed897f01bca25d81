#include "io/dicom/codings/codings.hpp"

namespace voxql::io {
namespace {

[[noreturn]] void refuseRuns() { refuseStream("their runs do not fit the frame"); }

/// Fills every `stride`th byte of `room`. Returns what follows in the segment, which should be padding.
Bytes unpackSegment(Bytes segment, Room room, std::size_t stride) {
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
  return segment;
}

}  // namespace

// A frame has a segment for each byte of each sample, high byte first, after a header of their offsets.
CodedColours decodeRunLengths(Bytes stream, const FrameRoom& frame) {
  constexpr std::size_t headerBytes = 64;
  const std::size_t segments = frame.channels * frame.sampleBytes();
  if (stream.size() < headerBytes || numberAt<std::uint32_t>(stream, 0) != segments) refuseRuns();
  const auto segmentAt = [&](std::size_t index) {
    const std::size_t start = numberAt<std::uint32_t>(stream, 4 * (index + 1));
    const std::size_t end = index + 1 == segments ? stream.size() : numberAt<std::uint32_t>(stream, 4 * (index + 2));
    if (start < headerBytes || start > end || end > stream.size()) refuseRuns();
    return stream.substr(start, end - start);
  };
  if (frame.bits == 1) {
    ByteBuffer packed((frame.bytes.size() + 7) / 8);
    // More would be a byte for each pixel, which must not pass for bits.
    if (unpackSegment(segmentAt(0), packed.room(), 1).size() > 1) refuseRuns();
    frame.putBits(packed.bytes(), 0);
    return {};
  }
  for (std::size_t index = 0; index < segments; ++index)
    unpackSegment(segmentAt(index), frame.bytes.subspan(index), segments);
  convertByteOrder(frame.bytes, frame.sampleBytes(), std::endian::big);
  return {};
}

}  // namespace voxql::io
