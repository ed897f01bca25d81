#include "io/compression.hpp"
#include "io/readers.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

constexpr std::size_t bmpInfoOffset = 14;

struct BmpHeader {
  explicit BmpHeader(Bytes file) : pixelOffset(numberAt<std::uint32_t>(file, 10)) {
    const std::size_t size = numberAt<std::uint32_t>(file, bmpInfoOffset);
    const bool core = size == 12;
    const std::int64_t storedHeight = core ? numberAt<std::uint16_t>(file, 20) : numberAt<std::int32_t>(file, 22);
    const std::int64_t storedWidth = core ? numberAt<std::uint16_t>(file, 18) : numberAt<std::int32_t>(file, 18);
    grid = gridOfSizes(std::array{storedWidth, std::abs(storedHeight)});
    topDown = storedHeight < 0;
    bits = numberAt<std::uint16_t>(file, core ? 24 : 28);
    const std::uint32_t compression = core ? 0 : numberAt<std::uint32_t>(file, 30);
    runLengths = (compression == 1 && bits == 8) || (compression == 2 && bits == 4);
    const bool masked = (compression == 3 || compression == 6) && (bits == 16 || bits == 32);
    if ((bits != 24 && (!std::has_single_bit(bits) || bits > 32)) || (compression != 0 && !runLengths && !masked)) {
      refuse("it is an unsupported kind of BMP, with {} bits a pixel and compression {}", bits, compression);
    }
    if (pixelOffset < bmpInfoOffset + size) refuse("its header is damaged: the pixels start inside it");

    if (bits == 16) masks = {0x7c00, 0x3e0, 0x1f, 0};
    for (std::size_t channel = 0; masked && channel < 4; ++channel) {
      const bool stored = channel < 3 || size >= 56 || compression == 6;
      masks[channel] = stored ? numberAt<std::uint32_t>(file, 54 + 4 * channel) : 0;
    }
    // An entry has blue first.
    const Bytes entries = slice(file, bmpInfoOffset + size, pixelOffset - bmpInfoOffset - size).substr(0, 1024);
    for (std::size_t at = 0; at + 3 <= entries.size(); at += core ? 3 : 4)
      palette += {entries[at + 2], entries[at + 1], entries[at]};
  }

  int channels() const { return masks[3] != 0 ? 4 : 3; }
  std::size_t rowBytes() const { return (grid.size[0] * bits + 31) / 32 * 4; }

  std::size_t pixelOffset;
  Grid grid;
  bool topDown;
  unsigned bits;
  bool runLengths;
  std::array<std::uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0};
  std::string palette;
};

/// One palette index a byte. Pixels that the runs pass over are 0.
std::string expandRuns(const BmpHeader& header, Bytes file) {
  const std::size_t width = header.grid.size[0];
  const std::size_t height = header.grid.size[1];
  std::string indices(width * height, '\0');
  std::size_t x = 0;
  std::size_t y = 0;
  const auto put = [&](std::uint32_t index) {
    if (x < width && y < height) indices[y * width + x] = static_cast<char>(index);
    ++x;
  };
  for (std::size_t at = header.pixelOffset;; at += 2) {
    const std::size_t count = numberAt<std::uint8_t>(file, at);
    const std::size_t code = numberAt<std::uint8_t>(file, at + 1);
    if (count > 0) {
      for (std::size_t pixel = 0; pixel < count; ++pixel) {
        put(packedAt(file.substr(at + 1), pixel % (8 / header.bits), header.bits));
      }
    } else if (code == 0) {
      x = 0;
      ++y;
    } else if (code == 1) {
      return indices;
    } else if (code == 2) {
      at += 2;
      x += numberAt<std::uint8_t>(file, at);
      y += numberAt<std::uint8_t>(file, at + 1);
    } else {
      const Bytes literal = slice(file, at + 2, (code * header.bits + 15) / 16 * 2);
      for (std::size_t pixel = 0; pixel < code; ++pixel) put(packedAt(literal, pixel, header.bits));
      at += literal.size();
    }
  }
}

/// The bits of a pixel, for the masks to pick from.
std::uint32_t bmpColour(Bytes stored) {
  std::uint32_t colour = 0;
  for (std::size_t index = stored.size(); index-- > 0;) colour = colour << 8 | static_cast<std::uint8_t>(stored[index]);
  return colour;
}

std::uint8_t maskedChannel(std::uint32_t colour, std::uint32_t mask) {
  if (mask == 0) return 0;
  const int shift = std::countr_zero(mask);
  const std::uint64_t value = (colour & mask) >> shift;
  return static_cast<std::uint8_t>(mask >> shift == 255 ? value : value * 255 / (mask >> shift));
}

}  // namespace

bool isBmp(Bytes start) {
  if (!start.starts_with("BM")) return false;
  if (start.size() < bmpInfoOffset + 4) return true;
  const auto size = numberAt<std::uint32_t>(start, bmpInfoOffset);
  return size == 12 || (size >= 40 && size <= 124);
}

Image readBmp(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  const BmpHeader header(contents.bytes());
  const bool hasPalette = header.bits <= 8;
  Shape shape(header.grid, VoxelType::uint8, hasPalette ? 1 : header.channels());
  const auto [width, height, depth] = shape.grid.size;
  // Two bytes can end a row, however long.
  if (header.runLengths) requireRoomFor(width * height, file.size(), 1 << 14);
  if (!header.runLengths) requireBytes(file.size(), header.pixelOffset, header.rowBytes() * height);

  Image indices = hasPalette ? shape.usePalette(3) : Image();
  Image image = context.newImage(shape);
  const std::string runs = header.runLengths ? expandRuns(header, contents.bytes()) : "";
  const Bytes rows = header.runLengths ? runs : contents.bytes().substr(header.pixelOffset);
  const std::size_t stride = header.runLengths ? width : header.rowBytes();
  std::uint8_t* next = (hasPalette ? indices : image).voxels<std::uint8_t>().data();
  for (std::size_t y = 0; y < height; ++y) {
    const Bytes row = rows.substr((header.topDown ? y : height - 1 - y) * stride, stride);
    for (std::size_t x = 0; x < width; ++x) {
      if (hasPalette) {
        *next++ = packedAt(row, x, header.runLengths ? 8 : header.bits);
        continue;
      }
      const std::uint32_t colour = bmpColour(row.substr(x * header.bits / 8, header.bits / 8));
      for (int channel = 0; channel < shape.channels; ++channel) *next++ = maskedChannel(colour, header.masks[channel]);
    }
  }
  if (hasPalette) paint(bytesOf(indices), VoxelType::uint8, header.palette, 3, roomOf(image).data());
  return image;
}

std::string encodeBmp(const Image& image) {
  const auto [width, height, depth] = image.grid().size;
  const std::size_t channels = image.channels();
  const std::size_t rowBytes = (width * channels + 3) / 4 * 4;
  const std::size_t greys = channels == 1 ? 256 : 0;
  const std::size_t start = bmpInfoOffset + 40 + 4 * greys;
  if (start + rowBytes * height > UINT32_MAX) refuse("a BMP file holds less than 4 GiB");
  std::string file = "BM";
  const auto append = [&](std::initializer_list<std::size_t> numbers) {
    for (const std::size_t number : numbers) {
      for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(number >> shift);
    }
  };
  const auto perMetre = [&](int axis) {
    return static_cast<std::size_t>(std::min(1e3 / image.grid().spacing[axis] + 0.5, 2e9));
  };
  append({start + rowBytes * height, 0, start});
  append({40, width, height, 1 | 8 * channels << 16, 0, rowBytes * height, perMetre(0), perMetre(1), greys, 0});
  for (std::size_t grey = 0; grey < greys; ++grey) append({grey * 0x010101});
  // Rows run upwards, and blue comes first.
  for (std::size_t y = height; y-- > 0;) {
    const Bytes row = bytesOf(image).substr(y * width * channels, width * channels);
    for (auto pixel = row.rend(); pixel != row.rbegin(); pixel -= image.channels())
      file.append(pixel - image.channels(), pixel);
    file.append(rowBytes - row.size(), '\0');
  }
  return file;
}

}  // namespace voxql::io
