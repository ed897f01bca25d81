#include "core/voxel_types.hpp"
#include "io/dicom/dicom.hpp"
#include "io/header_text.hpp"
#include "io/itk/isolation.hpp"
#include "io/itk/itk_bridge.hpp"

namespace voxql::io {
namespace {

/// How a file stores its pixels. All the slices of a volume share it.
struct DicomLayout {
  explicit DicomLayout(const DicomFile& file)
      : tag(file.pixelTag.value_or(DicomTag::pixels)),
        samples(file.word(DicomTag::samplesPerPixel, 1)),
        bits(file.word(DicomTag::bitsAllocated, 0)),
        isSigned(file.word(DicomTag::pixelRepresentation, 0) == 1),
        colours(file.text(DicomTag::photometric)) {
    const unsigned floatBits = tag == DicomTag::floatPixels ? 32 : 64;
    const bool known = tag == DicomTag::pixels ? bits == 1 || bits == 8 || bits == 16 || bits == 32 : bits == floatBits;
    const bool isColour = colours == "RGB" || colours.starts_with("YBR");
    const bool isGrey = colours.empty() || colours.starts_with("MONOCHROME");
    if (!known || samples != (isColour ? 3 : 1) ||
        (!isGrey && ((!isColour && !hasPalette()) || bits < 8 || bits > 16))) {
      refuse("its pixels are of an unsupported kind: {} samples of {} bits, {}", samples, bits, excerpt(colours));
    }
  }

  bool operator==(const DicomLayout&) const = default;
  bool hasPalette() const { return colours == "PALETTE COLOR"; }

  VoxelType type() const {
    using enum VoxelType;
    if (tag != DicomTag::pixels) return bits == 32 ? float32 : float64;
    return bits <= 8    ? (isSigned ? int8 : uint8)
           : bits == 16 ? (isSigned ? int16 : uint16)
                        : (isSigned ? int32 : uint32);
  }

  DicomTag tag;
  unsigned samples, bits;
  bool isSigned;
  Bytes colours;
};

bool needsDecoder(const DicomFile& file) {
  return file.fragments > 0 || file.text(DicomTag::photometric).starts_with("YBR");
}

/// GDCM is left the colours that it must convert.
bool hasPlainRunLengths(const DicomFile& file, const DicomLayout& layout) {
  return file.text(DicomTag::transferSyntax) == "1.2.840.10008.1.2.5" && layout.tag == DicomTag::pixels &&
         layout.bits >= 8 && !layout.colours.starts_with("YBR");
}

/// A DICOM file of only the pixels, so that GDCM applies no scaling and meets nothing else to stumble on.
std::string pixelsOnly(const DicomFile& file, const DicomLayout& layout) {
  const auto little = [](std::uint32_t number, std::size_t size) {
    std::string bytes;
    for (; bytes.size() < size; number >>= 8) bytes += static_cast<char>(number);
    return bytes;
  };
  const auto head = [&](DicomTag tag) {
    return little(static_cast<std::uint32_t>(tag) >> 16, 2) + little(static_cast<std::uint32_t>(tag), 2);
  };
  std::string bytes = std::string(128, '\0') + "DICM";
  const auto add = [&](DicomTag tag, Bytes representation, Bytes value) {
    value = value.substr(0, 64);
    bytes.append(head(tag)).append(representation).append(little((value.size() + 1) / 2 * 2, 2)).append(value);
    bytes.append(value.size() % 2, representation == "UI" ? '\0' : ' ');
  };
  const auto addWord = [&](DicomTag tag, unsigned value) { add(tag, "US", little(value, 2)); };
  constexpr Bytes multiFrameCapture = "1.2.840.10008.5.1.4.1.1.7.3";
  add(DicomTag::storageClass, "UI", multiFrameCapture);
  add(DicomTag::transferSyntax, "UI", file.fragments > 0 ? file.text(DicomTag::transferSyntax) : explicitLittleEndian);
  add(DicomTag::sopClass, "UI", multiFrameCapture);
  addWord(DicomTag::samplesPerPixel, layout.samples);
  add(DicomTag::photometric, "CS", layout.samples == 3 ? layout.colours : "MONOCHROME2");
  if (layout.samples == 3) addWord(DicomTag::planarConfiguration, file.word(DicomTag::planarConfiguration, 0));
  add(DicomTag::frameCount, "IS", std::to_string(file.frameCount()));
  for (const DicomTag tag : {DicomTag::rows, DicomTag::columns}) addWord(tag, file.word(tag, 0));
  for (const DicomTag tag : {DicomTag::bitsAllocated, DicomTag::bitsStored}) addWord(tag, file.word(tag, layout.bits));
  addWord(DicomTag::highBit, file.word(DicomTag::bitsStored, layout.bits) - 1);
  addWord(DicomTag::pixelRepresentation, layout.isSigned ? 1 : 0);
  const Bytes pixels = file.value(layout.tag);
  bytes += head(DicomTag::pixels) + "OB" + little(0, 2) + little(file.fragments > 0 ? ~0U : pixels.size(), 4);
  return bytes.append(pixels);
}

/// The decoded frames of the files that need it.
class DecodedFrames {
 public:
  DecodedFrames(const std::vector<DicomSlice>& slices, const DicomLayout& layout, std::size_t frameBytes)
      : frameBytes_(frameBytes) {
    std::size_t total = 0;
    for (const auto& [file, frame] : slices) {
      if (frame > 0 || !needsDecoder(*file)) continue;
      offsets_[file] = total;
      total += file->frameCount() * frameBytes;
    }
    if (offsets_.empty()) return;
    decoded_ = ByteBuffer(total);
    const auto isOurs = [&](const auto& entry) { return hasPlainRunLengths(*entry.first, layout); };
    if (!std::ranges::all_of(offsets_, isOurs)) decodeInChild(layout);
    for (const auto& [file, offset] : offsets_) {
      if (!hasPlainRunLengths(*file, layout)) continue;
      unpackRunLengths(*file, layout.samples, layout.bits / 8, framesIn(decoded_.room(), *file));
    }
  }

  Bytes of(const DicomSlice& slice) const {
    return decoded_.bytes().substr(offsets_.at(slice.file) + slice.frame * frameBytes_, frameBytes_);
  }

 private:
  Room framesIn(Room room, const DicomFile& file) const {
    return room.subspan(offsets_.at(&file), file.frameCount() * frameBytes_);
  }

  void decodeInChild(const DicomLayout& layout) {
    const DicomDecoder decode = newDicomDecoder();
    const std::string printed = runIsolated(decoded_.room(), [&](Room room) {
      for (const auto& [file, offset] : offsets_) {
        if (!hasPlainRunLengths(*file, layout)) decode(pixelsOnly(*file, layout), framesIn(room, *file));
      }
    });
    // The JPEG decoder only says so, and makes up the pixels.
    for (const Bytes sign : {"premature end", "bad huffman code", "instead of rst"}) {
      if (lowerCase(printed).find(sign) != Bytes::npos) refuse("its compressed pixels are truncated or damaged");
    }
  }

  std::size_t frameBytes_;
  std::map<const DicomFile*, std::size_t> offsets_;
  ByteBuffer decoded_;
};

void copyPlainFrame(const DicomSlice& slice, const DicomLayout& layout, Image& frame) {
  const DicomFile& file = *slice.file;
  const Bytes pixels = file.value(layout.tag);
  const Room room = roomOf(frame);
  const std::size_t first = slice.frame * room.size();
  if (layout.bits == 1) {
    for (std::size_t at = first; at < first + room.size(); ++at) {
      room[at - first] = static_cast<char>(static_cast<std::uint8_t>(pixels[at / 8]) >> at % 8 & 1);
    }
    return;
  }
  std::string stored(pixels.substr(first, room.size()));
  if (layout.bits == 8 && file.pixelWords && file.order == std::endian::big) {
    for (std::size_t at = 0; at < stored.size(); ++at) stored[at] = numberAt<char>(pixels, (first + at) ^ 1);
  }
  convertByteOrder(stored, layout.bits / 8, file.order);
  if (layout.samples > 1 && file.word(DicomTag::planarConfiguration, 0) == 1) {
    interleave(stored, frame.grid().voxelCount(), frame);
  } else {
    std::ranges::copy(stored, room.begin());
  }
}

/// Drops the bits that are not the pixel's, and makes white the largest value as ITK does.
template <typename T>
void keepStoredBits(const DicomFile& file, const DicomLayout& layout, std::span<T> samples) {
  const unsigned stored = file.word(DicomTag::bitsStored, layout.bits);
  const unsigned top = needsDecoder(file) ? stored : file.word(DicomTag::highBit, stored - 1) + 1;
  if (stored == 0 || stored > layout.bits) refuse("it claims {} bits in pixels of {}", stored, layout.bits);
  const unsigned shift = top >= stored && top <= layout.bits ? top - stored : 0;
  const std::uint64_t all = (std::uint64_t{1} << stored) - 1;
  const std::uint64_t sign = layout.isSigned ? all / 2 + 1 : 0;
  const std::uint64_t flip = sign ^ (layout.colours == "MONOCHROME1" ? all : 0);
  if (stored == layout.bits && flip == sign) return;
  for (T& sample : samples)
    sample = static_cast<T>(((static_cast<std::make_unsigned_t<T>>(sample) >> shift & all) ^ flip) - sign);
}

template <typename T>
void applyDicomPalette(const DicomFile& file, std::span<const T> indices, Room rgb) {
  const Bytes descriptor = file.value(DicomTag::redDescriptor);
  if (descriptor.size() < 6) refuse("its palette is missing");
  const auto field = [&](std::size_t at) { return numberAt<std::uint16_t>(descriptor, 2 * at, file.order); };
  const std::int64_t entries = field(0) == 0 ? 65536 : field(0);
  const std::int64_t lowest = std::is_signed_v<T> ? static_cast<std::int16_t>(field(1)) : field(1);
  std::size_t colour = 0;
  for (const DicomTag tag : {DicomTag::redTable, DicomTag::greenTable, DicomTag::blueTable}) {
    const Bytes table = file.value(tag);
    if (std::ssize(table) < entries) refuse("its palette is missing, segmented or truncated");
    const bool words = std::ssize(table) >= 2 * entries;
    for (std::size_t at = 0; at < indices.size(); ++at) {
      const auto entry = std::clamp<std::int64_t>(indices[at] - lowest, 0, entries - 1);
      rgb[3 * at + colour] =
          words ? static_cast<char>(numberAt<std::uint16_t>(table, 2 * entry, file.order) >> (field(2) > 8 ? 8 : 0))
                : table[entry];
    }
    ++colour;
  }
}

std::pair<double, double> slopeAndIntercept(const DicomSlice& slice) {
  const DicomFile& file = *slice.file;
  const double slope =
      file.number(DicomTag::slope, slice.frame).value_or(1) * file.number(DicomTag::doseScaling).value_or(1);
  return {slope == 0 ? 1 : slope, file.number(DicomTag::intercept, slice.frame).value_or(0)};
}

void finishFrame(const DicomSlice& slice, const DicomLayout& layout, Image& frame, bool scaled, Room result) {
  withVoxelType(frame.type(), [&]<typename T>(T) {
    const std::span<T> samples = frame.voxels<T>();
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
      keepStoredBits(*slice.file, layout, samples);
      if (layout.hasPalette()) return applyDicomPalette<T>(*slice.file, samples, result);
    }
    if (scaled) {
      const auto line = slopeAndIntercept(slice);
      std::ranges::transform(samples, reinterpret_cast<float*>(result.data()), [&](T sample) {
        return static_cast<float>(static_cast<double>(sample) * line.first + line.second);
      });
    } else {
      std::ranges::copy(bytesOf(frame), result.begin());
    }
  });
}

}  // namespace

Image readDicomPixels(const std::vector<DicomSlice>& slices, const Grid& grid, ReadContext& context) {
  const DicomLayout layout(*slices.front().file);
  const Shape frameShape(Grid::plane(grid.size[0], grid.size[1]), layout.type(), layout.samples);
  bool scaled = false;
  for (const DicomSlice& slice : slices) {
    const DicomFile& file = *slice.file;
    if (DicomLayout(file) != layout)
      refuse("{} and {} differ in their type of pixel", slices.front().file->name, file.name);
    const std::size_t frames = file.frameCount();
    const std::size_t storedSamples =
        layout.colours.ends_with("422") ? frameShape.sampleCount() / 3 * 2 : frameShape.sampleCount();
    if (file.fragments > 0 ? file.fragments <= frames
                           : file.value(layout.tag).size() < (frames * storedSamples * layout.bits + 7) / 8) {
      refuse("{} is truncated: its pixels do not fill {}x{}x{}", file.name, grid.size[0], grid.size[1], frames);
    }
    scaled |= !layout.hasPalette() && slopeAndIntercept(slice) != std::pair(1.0, 0.0);
  }
  if (layout.colours == "MONOCHROME1")
    context.warnings.emplace_back("it stores white as its lowest value, so it was inverted");

  Image image =
      context.newImage(layout.hasPalette() ? Shape(grid, VoxelType::uint8, 3)
                                           : Shape(grid, scaled ? VoxelType::float32 : layout.type(), layout.samples));
  const DecodedFrames decoded(slices, layout, frameShape.byteCount());
  Image frame(frameShape.grid, frameShape.type, frameShape.channels);
  const std::size_t sliceBytes = image.byteCount() / slices.size();
  for (std::size_t at = 0; at < slices.size(); ++at) {
    if (needsDecoder(*slices[at].file)) {
      std::ranges::copy(decoded.of(slices[at]), roomOf(frame).begin());
    } else {
      copyPlainFrame(slices[at], layout, frame);
    }
    finishFrame(slices[at], layout, frame, scaled, roomOf(image).subspan(at * sliceBytes, sliceBytes));
  }
  return image;
}

}  // namespace voxql::io
