#include "io/dicom/pixels.hpp"

#include <cmath>

#include "core/tasks.hpp"
#include "core/voxel_types.hpp"
#include "io/dicom/codings/codings.hpp"
#include "io/dicom/tables.hpp"
#include "io/header_text.hpp"

namespace voxql::io {
namespace {

unsigned storedBits(const DicomFile& file) {
  const unsigned allocated = file.word(tag::bitsAllocated), stored = file.word(tag::bitsStored, allocated);
  if (stored == 0 || stored > allocated) refuse("it claims {} bits in pixels of {}", stored, allocated);
  return stored;
}

/// Drops the bits that are not the pixel's. To invert makes white the largest value, as ITK does.
template <typename T>
void keepStoredBits(const DicomFile& file, std::span<T> samples, bool invert) {
  const unsigned allocated = file.word(tag::bitsAllocated), stored = storedBits(file);
  const unsigned top = file.fragments.empty() ? file.word(tag::highBit, stored - 1) + 1 : stored;
  const unsigned shift = top >= stored && top <= allocated ? top - stored : 0;
  const std::uint64_t all = (std::uint64_t{1} << stored) - 1;
  const std::uint64_t sign = std::is_signed_v<T> ? all / 2 + 1 : 0;
  const std::uint64_t flip = sign ^ (invert ? all : 0);
  if (stored == allocated && !invert) return;
  for (T& sample : samples)
    sample = static_cast<T>(((static_cast<std::make_unsigned_t<T>>(sample) >> shift & all) ^ flip) - sign);
}

/// By the inverse of the equations in PS3.3 C.7.6.3.1.2.
template <typename T>
void convertYbr(std::span<T> samples, unsigned bits, bool partialRange) {
  const double half = std::ldexp(0.5, static_cast<int>(bits));
  const double black = partialRange ? half / 8 : 0;
  const double lumaGain = partialRange ? 255.0 / 219 : 1, chromaGain = partialRange ? 255.0 / 224 : 1;
  const auto rounded = [&](double value) { return static_cast<T>(std::clamp(value + 0.5, 0.0, 2 * half - 1)); };
  for (std::size_t at = 0; at < samples.size(); at += 3) {
    const double luma = (samples[at] - black) * lumaGain;
    const double blue = (samples[at + 1] - half) * chromaGain, red = (samples[at + 2] - half) * chromaGain;
    samples[at] = rounded(luma + 1.402 * red);
    samples[at + 1] = rounded(luma - 0.344136 * blue - 0.714136 * red);
    samples[at + 2] = rounded(luma + 1.772 * blue);
  }
}

std::pair<double, double> slopeAndIntercept(const DicomSlice& slice) {
  const double slope = slice->number(tag::slope).value_or(1) * slice->number(tag::doseScaling).value_or(1);
  return {slope == 0 ? 1 : slope, slice->number(tag::intercept).value_or(0)};
}

}  // namespace

DicomPixels::PixelFormat::PixelFormat(const DicomFile& file)
    : isFloat(file.has(tag::floatPixels) || file.has(tag::doublePixels)),
      isSigned(file.word(tag::pixelRepresentation) == 1),
      samples(file.word(tag::samplesPerPixel, 1)),
      bits(file.word(tag::bitsAllocated)),
      // A label map's palette only says how to show it.
      colours(file.has(tag::segmentationType) ? "" : file.text(tag::photometric)) {
  const unsigned floatBits = file.has(tag::floatPixels) ? 32 : 64;
  const bool known = isFloat ? bits == floatBits : bits == 1 || bits == 8 || bits == 16 || bits == 32;
  const bool isColour = colours == "RGB" || colours.starts_with("YBR");
  const bool isGrey = colours.empty() || colours.starts_with("MONOCHROME");
  if (!known || samples != (isColour ? 3 : 1) || (!isGrey && ((!isColour && !hasPalette()) || bits < 8 || bits > 16))) {
    refuse("its pixels are of an unsupported kind: {} samples of {} bits, {}", samples, bits, excerpt(colours));
  }
}

VoxelType DicomPixels::PixelFormat::type() const {
  using enum VoxelType;
  if (isFloat) return bits == 32 ? float32 : float64;
  return bits <= 8 ? (isSigned ? int8 : uint8) : bits == 16 ? (isSigned ? int16 : uint16) : (isSigned ? int32 : uint32);
}

DicomPixels::DicomPixels(const DicomStack& stack) : stack_(stack), storage_(*stack.file) {
  for (const DicomSlice& slice : stack.slices) {
    const DicomFile& file = *slice.file;
    if (PixelFormat(file) != storage_) refuse("{} and {} differ in their type of pixel", stack.file->name, file.name);
    scaled_ |= slopeAndIntercept(slice) != std::pair(1.0, 0.0) || !file.items(tag::modalityTables).empty();
  }
}

VoxelType DicomPixels::type() const {
  return storage_.hasPalette() ? VoxelType::uint8 : scaled_ ? VoxelType::float32 : storage_.type();
}

template <typename T>
void DicomPixels::convert(const DicomSlice& slice, std::span<T> samples, bool isYbr, Room voxels) const {
  const DicomFile& file = *slice.file;
  const auto scale = [&](auto valueOf) {
    std::ranges::transform(samples, reinterpret_cast<float*>(voxels.data()),
                           [&](T sample) { return static_cast<float>(valueOf(sample)); });
  };
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
    const bool invert = storage_.colours == "MONOCHROME1";
    const std::optional<LookupTable> table = modalityTable(file);
    keepStoredBits(file, samples, invert && !table);
    if (isYbr) convertYbr(samples, storedBits(file), storage_.colours.starts_with("YBR_PARTIAL"));
    if (storage_.hasPalette()) {
      for (unsigned colour = 0; colour < 3; ++colour) {
        const LookupTable palette = paletteTable(file, colour);
        for (std::size_t at = 0; at < samples.size(); ++at)
          voxels[3 * at + colour] = static_cast<char>(palette(samples[at]));
      }
      return;
    }
    if (table) {
      const int white = (1 << table->bits) - 1;
      return scale([&, &lookUp = *table](T sample) { return invert ? white - lookUp(sample) : lookUp(sample); });
    }
  }
  if (!scaled_) return;
  scale([line = slopeAndIntercept(slice)](T sample) { return static_cast<double>(sample) * line.first + line.second; });
}

void DicomPixels::read(const DicomSlice& slice, Room voxels) const {
  const std::size_t sampleBytes = sizeOf(storage_.type()), sampleCount = pixelCount() * storage_.samples;
  const bool inPlace = !scaled_ && !storage_.hasPalette();
  ByteBuffer apart(inPlace ? 0 : sampleCount * sampleBytes);
  const FrameRoom frame{.width = stack_.grid.size[0],
                        .height = stack_.grid.size[1],
                        .channels = storage_.samples,
                        .bits = storage_.bits,
                        .bytes = inPlace ? voxels : apart.room(),
                        .threads = threadCount() / stack_.slices.size()};
  // YBR_RCT and YBR_ICT only name a step of JPEG 2000, which its decoder undoes.
  const bool statesYbr = storage_.colours.starts_with("YBR") && !storage_.colours.ends_with("CT");
  const bool isYbr = decodeFrame(slice, frame).isYbr.value_or(statesYbr) && storage_.samples == 3;
  withVoxelType(storage_.type(), [&]<typename T>(T) {
    convert(slice, std::span(reinterpret_cast<T*>(frame.bytes.data()), sampleCount), isYbr, voxels);
  });
}

Image DicomPixels::readAll(ReadContext& context) const {
  if (storage_.colours == "MONOCHROME1")
    context.warnings.emplace_back("it stores white as its lowest value, so it was inverted");
  Image image = context.newImage(stack_.shape(type(), channels()));
  const Room room = roomOf(image);
  if (stack_.slices.size() * sliceBytes() < room.size()) std::ranges::fill(room, 0);
  forEachInParallel(stack_.slices.size(), [&](std::size_t at) {
    const DicomSlice& slice = stack_.slices[at];
    try {
      read(slice, room.subspan((slice.volume * stack_.grid.size[2] + slice.z) * sliceBytes(), sliceBytes()));
    } catch (const Fault& fault) {
      if (stack_.slices.size() == 1) throw;
      refuse("{}: {}", slice.name(), fault.what());
    }
  });
  return image;
}

}  // namespace voxql::io
