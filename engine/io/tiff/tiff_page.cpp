#include "io/tiff/tiff_page.hpp"

#include <utility>

namespace voxql::io {
namespace {

/// Gives each sample of a row whole bytes. Grey of fewer than 8 bits is stretched so that white is 255.
void unpackTiffRow(const TiffPage& page, Bytes row, Room samples) {
  const std::size_t width = sizeOf(page.sampleType());
  if (page.bits == 8 * width) return void(row.copy(samples.data(), samples.size()));
  for (std::size_t at = 0; at < samples.size() / width; ++at) {
    const auto sample = static_cast<std::uint16_t>(packedAt(row, at, page.bits));
    if (width == 2) std::memcpy(&samples[2 * at], &sample, 2);
    if (width == 1)
      samples[at] = static_cast<char>(page.hasPalette() ? sample : sample * 255 / ((1U << page.bits) - 1));
  }
}

/// Makes white the largest value, as it is in every other format. The grey is the first of every `step` samples.
void invertTiffGrey(const TiffPage& page, Room samples, std::size_t step) {
  const std::size_t width = sizeOf(page.sampleType());
  const auto packedWhite = static_cast<std::uint16_t>((1U << std::min(page.bits, 16U)) - 1);
  std::string white(width, '\xff');
  if (width == 2) std::memcpy(white.data(), &packedWhite, width);
  for (std::size_t at = 0; at < samples.size(); at += width * step) {
    for (std::size_t byte = 0; byte < width; ++byte)
      samples[at + byte] = static_cast<char>(samples[at + byte] ^ white[byte]);
  }
}

/// The steps in the upright picture, in pixels, from a stored pixel to the next and from a stored row to the next.
std::array<std::ptrdiff_t, 2> uprightSteps(const TiffPage& page) {
  // The orientations 1 to 4, and 5 to 8 again, start at the top left, top right, bottom right and bottom left.
  const unsigned corner = page.orientation % 4;
  const std::ptrdiff_t alongX = corner == 2 || corner == 3 ? -1 : 1;
  const std::ptrdiff_t alongY =
      (corner == 3 || corner == 0 ? -1 : 1) * (page.isTransposed() ? page.height : page.width);
  return page.isTransposed() ? std::array{alongY, alongX} : std::array{alongX, alongY};
}

}  // namespace

TiffPage::TiffPage(const TiffFile& tiff)
    : width(tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
      height(tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
      samples(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
      bits(tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
      format(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
      colours(tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
      orientation(tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)) {
  if (colours == PHOTOMETRIC_YCBCR && tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
      tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_SEPARATE) {
    TIFFSetField(tiff.handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    colours = PHOTOMETRIC_RGB;
  }
  if (const auto depth = tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1); depth > 1) {
    refuse("it holds {} slices in one page; save it with a page for each slice", depth);
  }
  if (colours > PHOTOMETRIC_PALETTE || (hasPalette() && (samples != 1 || bits > 16))) {
    refuse("its colours are not grey, RGB or a plain palette (TIFF photometric interpretation {})", colours);
  }
}

VoxelType TiffPage::sampleType() const {
  using enum VoxelType;
  const bool whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (whole && bits >= 1 && bits <= 16) return bits <= 8 ? uint8 : uint16;
  if (whole && (bits == 32 || bits == 64)) return bits == 32 ? uint32 : uint64;
  if (format == SAMPLEFORMAT_INT && (bits == 8 || bits == 16)) return bits == 8 ? int8 : int16;
  if (format == SAMPLEFORMAT_INT && (bits == 32 || bits == 64)) return bits == 32 ? int32 : int64;
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) return bits == 32 ? float32 : float64;
  refuse("its samples are of an unsupported type: {} bits in TIFF sample format {}", bits, format);
}

std::string tiffPalette(const TiffFile& tiff, const TiffPage& page) {
  std::array<const std::uint16_t*, 3> tables{};
  if (TIFFGetField(tiff.handle(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) == 0) {
    refuse("it is damaged: its palette is missing");
  }
  // Colours should have 16 bits, but some writers store 8.
  const auto isWide = [&](const std::uint16_t* table) {
    return *std::max_element(table, table + (1 << page.bits)) > 255;
  };
  const int shift = std::ranges::any_of(tables, isWide) ? 8 : 0;
  std::string palette(std::size_t{3} << page.bits, '\0');
  for (std::size_t at = 0; at < palette.size(); ++at) palette[at] = static_cast<char>(tables[at % 3][at / 3] >> shift);
  return palette;
}

void readTiffPage(TiffFile& tiff, const TiffPage& page, std::uint64_t shift, char* pixels, std::ptrdiff_t pixelBytes) {
  const bool tiled = TIFFIsTiled(tiff.handle()) != 0;
  const std::ptrdiff_t blockWidth = tiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  const std::ptrdiff_t blockHeight =
      tiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::ptrdiff_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX), page.height);
  const std::size_t planes = tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
  const std::size_t together = page.samples / planes;
  const std::size_t itemBytes = together * sizeOf(page.sampleType());
  const std::size_t rowBytes = (blockWidth * together * page.bits + 7) / 8;
  if (rowBytes == 0 || blockHeight == 0 ||
      std::cmp_greater(blockHeight, (4 * page.width * page.height * pixelBytes + (32 << 20)) / rowBytes)) {
    refuse("it is damaged: its tiles or strips are of {}x{} pixels", blockWidth, blockHeight);
  }
  const std::ptrdiff_t across = uprightSteps(page)[0] * pixelBytes;
  const std::ptrdiff_t down = uprightSteps(page)[1] * pixelBytes;
  pixels -= (across < 0 ? across * (page.width - 1) : 0) + (down < 0 ? down * (page.height - 1) : 0);
  const bool inverted = page.colours == PHOTOMETRIC_MINISWHITE && page.format != SAMPLEFORMAT_IEEEFP;

  ByteBuffer block(rowBytes * blockHeight);
  ByteBuffer samples(page.width * itemBytes);
  for (std::uint32_t plane = 0, index = 0; plane < planes; ++plane, pixels += itemBytes) {
    for (std::ptrdiff_t top = 0; top < page.height; top += blockHeight) {
      const std::ptrdiff_t rows = std::min(blockHeight, page.height - top);
      for (std::ptrdiff_t left = 0; left < page.width; left += blockWidth) {
        tiff.readBlock(index++, block.room().first(rowBytes * (tiled ? blockHeight : rows)), shift);
        const std::size_t count = std::min(blockWidth, page.width - left);
        for (std::ptrdiff_t row = 0; row < rows; ++row) {
          unpackTiffRow(page, block.bytes().substr(row * rowBytes), samples.room().first(count * itemBytes));
          if (inverted && plane == 0) invertTiffGrey(page, samples.room().first(count * itemBytes), together);
          scatter(samples.room().data(), count, itemBytes, pixels + (top + row) * down + left * across, across);
        }
      }
    }
  }
}

}  // namespace voxql::io
