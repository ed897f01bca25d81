#pragma once

#include "io/dicom/dicom_file.hpp"

namespace voxql::io {

/// Where a decoder puts one frame: its samples pixel by pixel, in whole bytes and the host's order.
struct FrameRoom {
  std::size_t sampleBytes() const { return (bits + 7) / 8; }

  /// Refuses a compressed picture that is not the one that the header describes.
  void requireFit(std::size_t streamWidth, std::size_t streamHeight, std::size_t streamChannels,
                  std::size_t precision) const;

  /// Stores `count` samples as the `first`th of the frame and each `stride`th after it.
  template <typename Sample>
  void put(const Sample* samples, std::size_t count, std::size_t first, std::size_t stride = 1) const {
    const auto store = [&](auto* stored) {
      for (std::size_t at = 0; at < count; ++at) stored[first + at * stride] = samples[at];
    };
    if (bits <= 8) return store(reinterpret_cast<std::uint8_t*>(bytes.data()));
    if (bits <= 16) return store(reinterpret_cast<std::uint16_t*>(bytes.data()));
    store(reinterpret_cast<std::uint32_t*>(bytes.data()));
  }

  /// Stores all the samples from ones of 1 or 2 bytes, which lie channel after channel if they are `planar`.
  void putAll(const ByteBuffer& samples, bool planar) const;
  /// Stores all the samples from single bits, low bit first.
  void putBits(Bytes packed, std::size_t firstBit) const;

  std::size_t width, height, channels, bits;
  Room bytes;
  /// How many threads a decoder may use.
  std::size_t threads;
};

/// What a compressed frame says of its colours, which outranks the header.
struct CodedColours {
  std::optional<bool> isYbr;
};

/// A slice for each frame. Refuses a file whose pixels cannot fill its frames, or whose coding is not read.
std::vector<DicomSlice> slicesOf(const DicomFile& file);

CodedColours decodeFrame(const DicomSlice& slice, const FrameRoom& frame);

[[noreturn]] void refuseStream(Bytes cause);

CodedColours decodeRunLengths(Bytes stream, const FrameRoom& frame);
/// Each build of libjpeg reads lossy files of its own precision. That of 16 bits also reads all lossless ones.
CodedColours decodeJpeg8(Bytes stream, const FrameRoom& frame);
CodedColours decodeJpeg12(Bytes stream, const FrameRoom& frame);
CodedColours decodeJpeg16(Bytes stream, const FrameRoom& frame);
CodedColours decodeJpegLs(Bytes stream, const FrameRoom& frame);
CodedColours decodeJpeg2000(Bytes stream, const FrameRoom& frame);

}  // namespace voxql::io
