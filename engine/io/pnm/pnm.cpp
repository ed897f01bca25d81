#include "io/header_text.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

void skipPnmComments(Bytes& text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(whiteSpace), text.size()));
    if (!text.starts_with('#')) return;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
}

std::int64_t takePnmNumber(Bytes& text, Bytes role) {
  skipPnmComments(text);
  if (text.empty()) refuse("it is truncated: it stops where {} should be", role);
  return requireNumber<std::int64_t>(takeWord(text, " \t\r\n\v\f#"), role);
}

/// One character of white space ends the header, or a CRLF where exactly the pixels follow it.
Bytes pnmRaster(Bytes text, std::size_t size) {
  if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
  const std::size_t gap = text.starts_with("\r\n") && text.size() >= size + 2 ? 2 : 1;
  if (text.size() < gap + size) refuse("it is truncated: {} bytes of pixels are missing", gap + size - text.size());
  return text.substr(gap, size);
}

/// In PBM a set bit is black.
Image readPbm(Bytes text, bool binary, const Shape& shape, ReadContext& context) {
  const std::size_t width = shape.grid.size[0];
  const std::size_t rowBytes = (width + 7) / 8;
  if (binary) text = pnmRaster(text, rowBytes * shape.grid.size[1]);
  if (!binary) requireBytes(text.size(), 0, shape.sampleCount());
  Image image = context.newImage(shape);
  const auto pixels = image.voxels<std::uint8_t>();
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    if (binary) {
      pixels[at] = packedAt(text.substr(at / width * rowBytes), at % width, 1) == 0 ? 255 : 0;
    } else {
      skipPnmComments(text);
      if (!text.starts_with('0') && !text.starts_with('1')) refuse("it is truncated or damaged at pixel {}", at);
      pixels[at] = text.front() == '0' ? 255 : 0;
      text.remove_prefix(1);
    }
  }
  return image;
}

template <typename T>
void parsePnmSamples(Bytes text, std::int64_t largest, std::span<T> samples, ReadContext& context) {
  for (T& sample : samples) {
    const std::int64_t value = takePnmNumber(text, "a pixel");
    if (value < 0 || value > largest) refuse("it has a pixel of {}, outside its own range of 0 to {}", value, largest);
    sample = static_cast<T>(value);
  }
  if (text.empty()) context.warnings.emplace_back(unendedValueWarning);
}

}  // namespace

bool isPnm(Bytes start) {
  start = withoutByteOrderMark(start);
  return start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' &&
         (start[2] == '#' || whiteSpace.find(start[2]) != Bytes::npos);
}

Image readPnm(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  Bytes text = withoutByteOrderMark(contents.bytes());
  const int kind = slice(text, 1, 1).front() - '0';
  const bool binary = kind > 3;
  text.remove_prefix(2);
  const std::array sizes{takePnmNumber(text, "the width"), takePnmNumber(text, "the height")};
  if (kind % 3 == 1) return readPbm(text, binary, Shape(gridOfSizes(sizes), VoxelType::uint8), context);

  const std::int64_t largest = takePnmNumber(text, "the largest value");
  if (largest < 1 || largest > 65535) refuse("its largest value, {}, is not between 1 and 65535", largest);
  const Shape shape(gridOfSizes(sizes), largest > 255 ? VoxelType::uint16 : VoxelType::uint8, kind % 3 == 0 ? 3 : 1);
  if (binary) text = pnmRaster(text, shape.byteCount());
  requireBytes(text.size(), 0, shape.sampleCount());
  Image image = context.newImage(shape);
  if (binary) {
    std::ranges::copy(text, roomOf(image).begin());
    convertByteOrder(roomOf(image), sizeOf(shape.type), std::endian::big);
  } else if (shape.type == VoxelType::uint8) {
    parsePnmSamples(text, largest, image.voxels<std::uint8_t>(), context);
  } else {
    parsePnmSamples(text, largest, image.voxels<std::uint16_t>(), context);
  }
  return image;
}

std::string encodePnm(const Image& image) {
  std::string file = fmt::format("P{}\n{} {}\n{}\n", image.channels() == 1 ? 5 : 6, image.grid().size[0],
                                 image.grid().size[1], image.type() == VoxelType::uint8 ? 255 : 65535);
  convertByteOrder(Room(file.append(bytesOf(image))).last(image.byteCount()), sizeOf(image.type()), std::endian::big);
  return file;
}

}  // namespace voxql::io
