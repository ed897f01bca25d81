#include "io/dicom/codings/codings.hpp"

#include "io/header_text.hpp"

namespace voxql::io {
namespace {

using FrameDecoder = CodedColours (*)(Bytes stream, const FrameRoom& frame);

CodedColours decodeAnyJpeg(Bytes stream, const FrameRoom& frame) {
  // Marker by marker, up to the one that starts the frame.
  for (std::size_t at = stream.find('\xff', 2); at != Bytes::npos && at + 4 < stream.size();) {
    const auto marker = numberAt<std::uint8_t>(stream, at + 1), precision = numberAt<std::uint8_t>(stream, at + 4);
    if (marker >> 4 == 0xc && (marker == 0xc0 || marker % 4 != 0)) {
      const bool lossless = marker % 4 == 3;
      return (lossless || precision > 12 ? decodeJpeg16 : precision > 8 ? decodeJpeg12 : decodeJpeg8)(stream, frame);
    }
    const bool isFill = marker == 0xff || marker == 0;
    at = stream.find('\xff', at + (isFill ? 1 : 2 + numberAt<std::uint16_t>(stream, at + 2, std::endian::big)));
  }
  refuseStream("no JPEG frame starts in them");
}

FrameDecoder decoderOf(const DicomFile& file) {
  const Bytes syntax = file.text(tag::transferSyntax);
  if (syntax == "1.2.840.10008.1.2.5") return decodeRunLengths;
  struct Coding {
    int first, last;
    Bytes name;
    FrameDecoder decoder;
  };
  constexpr Bytes family = "1.2.840.10008.1.2.4.";
  constexpr Coding codings[] = {
      {50, 70, "JPEG", decodeAnyJpeg},
      {80, 81, "JPEG-LS", decodeJpegLs},
      {90, 93, "JPEG 2000", decodeJpeg2000},
      {100, 108, "MPEG or HEVC video"},
      {110, 112, "JPEG XL"},
      {201, 203, "High-Throughput JPEG 2000 (HTJ2K)"},
  };
  const Bytes rest = syntax.starts_with(family) ? syntax.substr(family.size()) : "";
  const int number = parsed<int>(rest.substr(0, rest.find('.'))).value_or(0);
  const Coding* const coding =
      std::ranges::find_if(codings, [&](const Coding& each) { return each.first <= number && number <= each.last; });
  if (coding != std::end(codings) && coding->decoder != nullptr) return coding->decoder;
  refuse("its compressed pixels are in {}, which is not supported; decompress it first",
         coding != std::end(codings) ? std::string(coding->name) : "the transfer syntax " + excerpt(syntax));
}

Bytes plainPixels(const DicomFile& file) { return file.element(file.pixelTag.value_or(tag::pixels)).value; }

/// Two pixels of a row share their colour, as Y Y Cb Cr.
bool sharesColours(const DicomFile& file) {
  // Programs that decompress a file often leave its "422" in place.
  const double whole = 3.0 * file.word(tag::rows) * file.word(tag::columns) * file.word(tag::bitsAllocated) / 8;
  return file.text(tag::photometric).ends_with("422") && file.word(tag::samplesPerPixel) == 3 &&
         static_cast<double>(plainPixels(file).size()) < whole * static_cast<double>(file.frameCount());
}

std::size_t plainFrameBits(const DicomFile& file) {
  const std::size_t pixels = std::size_t{file.word(tag::rows)} * file.word(tag::columns);
  const std::size_t samples = sharesColours(file) ? (pixels + 1) / 2 * 4 : pixels * file.word(tag::samplesPerPixel, 1);
  return samples * std::min(file.word(tag::bitsAllocated), 64U);
}

void copyPlainFrame(const DicomSlice& slice, const FrameRoom& frame) {
  const DicomFile& file = *slice.file;
  const Bytes pixels = plainPixels(file);
  if (frame.bits == 1) return frame.putBits(pixels, slice.frame * plainFrameBits(file));
  const std::size_t size = plainFrameBits(file) / 8, first = slice.frame * size, width = frame.sampleBytes();
  const bool shared = sharesColours(file), planar = frame.channels > 1 && file.word(tag::planarConfiguration) == 1;
  ByteBuffer apart(shared || planar ? size : 0);
  const Room stored = shared || planar ? apart.room() : frame.bytes;
  if (width == 1 && file.order == std::endian::big && file.element(tag::pixels).representation == "OW") {
    for (std::size_t at = 0; at < size; ++at) stored[at] = numberAt<char>(pixels, (first + at) ^ 1);
  } else {
    pixels.copy(stored.data(), size, first);
  }
  // GE's own syntax has big-endian pixels behind a little-endian header.
  const bool isGe = file.text(tag::transferSyntax) == "1.2.840.113619.5.2";
  convertByteOrder(stored, width, isGe ? std::endian::big : file.order);
  if (shared) {
    for (std::size_t pixel = 0; pixel < frame.width * frame.height; ++pixel) {
      const char* const pair = &stored[pixel / 2 * 4 * width];
      std::memcpy(&frame.bytes[3 * pixel * width], pair + pixel % 2 * width, width);
      std::memcpy(&frame.bytes[(3 * pixel + 1) * width], pair + 2 * width, 2 * width);
    }
  } else if (planar) {
    frame.putAll(apart, true);
  }
}

/// A frame may take several fragments. The table of offsets is often empty, so the next is known by its first bytes.
std::vector<DicomSlice> compressedSlices(const DicomFile& file) {
  using namespace std::string_view_literals;
  const std::span<const Bytes> fragments = file.fragments;
  const std::size_t frames = file.frameCount();
  const auto startsFrame = [&](Bytes fragment) {
    return fragments.size() == frames ||
           (frames > 1 && (fragment.starts_with("\xff\xd8\xff") || fragment.starts_with("\xff\x4f\xff\x51") ||
                           fragment.starts_with("\0\0\0\x0cjP"sv)));
  };
  std::vector<DicomSlice> slices;
  for (auto first = fragments.begin(); first != fragments.end();) {
    const auto end = std::find_if(first + 1, fragments.end(), startsFrame);
    slices.push_back({&file, slices.size(), {first, end}});
    first = end;
  }
  if (slices.size() < frames)
    refuse("{} is truncated: its compressed pixels hold {} of {} frames", file.name, slices.size(), frames);
  slices.resize(frames);
  return slices;
}

}  // namespace

void refuseStream(Bytes cause) { refuse("its compressed pixels are truncated or damaged: {}", trimmed(cause)); }

void FrameRoom::requireFit(std::size_t streamWidth, std::size_t streamHeight, std::size_t streamChannels,
                           std::size_t precision) const {
  if (streamWidth == width && streamHeight == height && streamChannels == channels && precision <= 8 * sampleBytes() &&
      bits <= 32) {
    return;
  }
  refuse("its compressed pixels are {}x{} with {} samples of {} bits, but its header says {}x{} with {} of {}",
         streamWidth, streamHeight, streamChannels, precision, width, height, channels, bits);
}

void FrameRoom::putAll(const ByteBuffer& samples, bool planar) const {
  const std::size_t all = width * height * channels, planes = planar ? channels : 1, count = all / planes;
  const auto putPlanes = [&](const auto* first) {
    for (std::size_t plane = 0; plane < planes; ++plane) put(first + plane * count, count, plane, planes);
  };
  if (samples.bytes().size() == all) return putPlanes(reinterpret_cast<const std::uint8_t*>(samples.bytes().data()));
  putPlanes(reinterpret_cast<const std::uint16_t*>(samples.bytes().data()));
}

void FrameRoom::putBits(Bytes packed, std::size_t firstBit) const {
  std::size_t bit = firstBit;
  for (char& sample : Room(bytes)) {
    sample = static_cast<char>(static_cast<std::uint8_t>(packed[bit / 8]) >> bit % 8 & 1);
    ++bit;
  }
}

std::vector<DicomSlice> slicesOf(const DicomFile& file) {
  if (!file.fragments.empty()) {
    // A coding that is not read is named before anything else can seem wrong with it.
    decoderOf(file);
    return compressedSlices(file);
  }
  const std::size_t frames = file.frameCount();
  if (8 * plainPixels(file).size() / frames < std::max<std::size_t>(plainFrameBits(file), 1)) {
    refuse("{} is truncated: its pixels do not fill {}x{}x{}", file.name, file.word(tag::columns), file.word(tag::rows),
           frames);
  }
  std::vector<DicomSlice> slices;
  for (std::size_t frame = 0; frame < frames; ++frame) slices.push_back({&file, frame});
  return slices;
}

CodedColours decodeFrame(const DicomSlice& slice, const FrameRoom& frame) {
  if (slice.fragments.empty()) {
    copyPlainFrame(slice, frame);
    return {};
  }
  if (slice.fragments.size() == 1) return decoderOf(*slice.file)(slice.fragments.front(), frame);
  std::string joined;
  for (const Bytes fragment : slice.fragments) joined += fragment;
  return decoderOf(*slice.file)(joined, frame);
}

}  // namespace voxql::io
