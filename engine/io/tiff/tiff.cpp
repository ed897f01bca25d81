// ITK misreads tiles, planes and several sample types, and its own libtiff prints. The spacing here is ITK's.
#include <cmath>

#include "io/compression.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"
#include "io/tiff/tiff_file.hpp"

namespace voxql::io {
namespace {

/// What every page of a stack must share.
struct TiffPage {
  explicit TiffPage(const TiffFile& tiff)
      : width(tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        samples(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
        bits(tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
        format(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
        colours(tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {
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

  bool operator==(const TiffPage&) const = default;
  bool hasPalette() const { return colours == PHOTOMETRIC_PALETTE; }

  VoxelType sampleType() const {
    using enum VoxelType;
    const bool whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    if (whole && bits >= 1 && bits <= 16) return bits <= 8 ? uint8 : uint16;
    if (whole && (bits == 32 || bits == 64)) return bits == 32 ? uint32 : uint64;
    if (format == SAMPLEFORMAT_INT && (bits == 8 || bits == 16)) return bits == 8 ? int8 : int16;
    if (format == SAMPLEFORMAT_INT && (bits == 32 || bits == 64)) return bits == 32 ? int32 : int64;
    if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) return bits == 32 ? float32 : float64;
    refuse("its samples are of an unsupported type: {} bits in TIFF sample format {}", bits, format);
  }

  std::size_t width, height, samples;
  unsigned bits, format, colours;
};

/// Calls `visit` at each page but thumbnails and masks.
template <typename Visitor>
void eachTiffPage(Bytes contents, Visitor visit) {
  TiffFile tiff(contents);
  bool visited = false;
  do {
    if ((tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
    visit(tiff);
    visited = true;
  } while (tiff.nextPage());
  if (!visited) refuse("it holds only thumbnails or masks");
}

/// Turns one row of a strip or tile into samples of the image's type, or into RGB for a palette.
class TiffRowConverter {
 public:
  TiffRowConverter(const TiffFile& tiff, const TiffPage& page) : page_(page), width_(sizeOf(page.sampleType())) {
    if (!page.hasPalette()) return;
    if (TIFFGetField(tiff.handle(), TIFFTAG_COLORMAP, &palette_[0], &palette_[1], &palette_[2]) == 0) {
      refuse("it is damaged: its palette is missing");
    }
    // Colours should have 16 bits, but some writers store 8.
    for (const std::uint16_t* channel : palette_) {
      if (*std::max_element(channel, channel + (1 << page.bits)) > 255) paletteShift_ = 8;
    }
  }

  /// Writes `count` samples, `stride` bytes apart.
  void convert(Bytes row, std::size_t count, char* to, std::size_t stride) const {
    if (!page_.hasPalette() && page_.bits == 8 * width_ && stride == width_) {
      row.copy(to, count * width_);
      return;
    }
    for (std::size_t at = 0; at < count; ++at, to += stride) {
      if (page_.hasPalette()) {
        const std::size_t index = page_.bits == 16 ? numberAt<std::uint16_t>(row, 2 * at, std::endian::native)
                                                   : packedAt(row, at, page_.bits);
        for (std::size_t colour = 0; colour < 3; ++colour) {
          to[colour] = static_cast<char>(palette_[colour][index] >> paletteShift_);
        }
      } else if (page_.bits == 8 * width_) {
        row.copy(to, width_, at * width_);
      } else if (width_ == 1) {
        *to = static_cast<char>(packedAt(row, at, page_.bits) * 255 / ((1U << page_.bits) - 1));
      } else {
        const auto sample = static_cast<std::uint16_t>(packedAt(row, at, page_.bits));
        std::memcpy(to, &sample, sizeof(sample));
      }
    }
  }

 private:
  const TiffPage& page_;
  std::size_t width_;
  std::array<const std::uint16_t*, 3> palette_{};
  int paletteShift_ = 0;
};

void readTiffBlocks(TiffFile& tiff, const TiffPage& page, Room pixels) {
  const bool tiled = TIFFIsTiled(tiff.handle()) != 0;
  const std::size_t blockWidth = tiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  const std::size_t blockHeight =
      tiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, page.height), page.height);
  const std::size_t planes = tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
  const std::size_t together = page.samples / planes;
  const std::size_t rowBytes = (blockWidth * together * page.bits + 7) / 8;
  if (rowBytes == 0 || blockHeight == 0 || blockHeight > (4 * pixels.size() + (32 << 20)) / rowBytes) {
    refuse("it is damaged: its tiles or strips are of {}x{} pixels", blockWidth, blockHeight);
  }
  const TiffRowConverter converter(tiff, page);
  const std::size_t pixelBytes = pixels.size() / (page.width * page.height);
  ByteBuffer block(rowBytes * blockHeight);
  std::uint32_t index = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < page.height; top += blockHeight) {
      const std::size_t rows = std::min(blockHeight, page.height - top);
      for (std::size_t left = 0; left < page.width; left += blockWidth) {
        const Room room = block.room().first(rowBytes * (tiled ? blockHeight : rows));
        std::ranges::fill(room, '\0');
        tiff.readBlock(index++, room);
        for (std::size_t row = 0; row < rows; ++row) {
          converter.convert(block.bytes().substr(row * rowBytes), std::min(blockWidth, page.width - left) * together,
                            &pixels[((top + row) * page.width + left) * pixelBytes + plane * pixelBytes / planes],
                            pixelBytes / together);
        }
      }
    }
  }
}

/// Makes white the largest value, as it is in every other format.
void invertTiffGrey(const TiffPage& page, Room pixels) {
  if (page.format == SAMPLEFORMAT_IEEEFP) return;
  const std::size_t width = sizeOf(page.sampleType());
  const auto packedWhite = static_cast<std::uint16_t>((1U << std::min(page.bits, 16U)) - 1);
  std::string white(width, '\xff');
  if (width == 2) std::memcpy(white.data(), &packedWhite, width);
  for (std::size_t at = 0; at < pixels.size(); at += width * page.samples) {
    for (std::size_t byte = 0; byte < width; ++byte)
      pixels[at + byte] = static_cast<char>(pixels[at + byte] ^ white[byte]);
  }
}

/// Puts the top left pixel first.
void orientTiffPage(unsigned orientation, const TiffPage& page, Room pixels) {
  const auto reverse = [](Room items, std::size_t size) {
    for (std::size_t low = 0, high = items.size() - size; low < high; low += size, high -= size) {
      std::ranges::swap_ranges(items.subspan(low, size), items.subspan(high, size));
    }
  };
  const std::size_t rowBytes = pixels.size() / page.height;
  if (orientation == ORIENTATION_BOTLEFT || orientation == ORIENTATION_BOTRIGHT) reverse(pixels, rowBytes);
  if (orientation != ORIENTATION_TOPRIGHT && orientation != ORIENTATION_BOTRIGHT) return;
  for (std::size_t y = 0; y < page.height; ++y) reverse(pixels.subspan(y * rowBytes, rowBytes), rowBytes / page.width);
}

/// ImageJ, OME and tifffile store time points and channels as more pages, and say so in the description.
void requirePlainStack(Bytes description, std::size_t pages, ReadContext& context) {
  const auto count = [&](Bytes imageJKey, Bytes omeKey) -> std::size_t {
    const Bytes key = description.starts_with("ImageJ=") ? imageJKey : omeKey;
    if (key.empty() || description.find(key) == Bytes::npos) return 1;
    Bytes rest = description.substr(description.find(key) + key.size());
    return parsed<std::size_t>(takeWord(rest, "\n\"")).value_or(1);
  };
  if (const auto frames = count("\nframes=", " SizeT=\""); frames > 1 && pages > 1) {
    refuse("it is a time series of {} frames; save the one to analyse as a file of its own", frames);
  }
  if (const auto images = count("\nimages=", ""); images > pages) {
    refuse("it is truncated{}: it has {} of the {} pages that ImageJ wrote",
           pages == 1 ? ", or a stack with no page for each slice, as ImageJ saves large ones" : "", pages, images);
  }
  if (description.starts_with('{') && description.find("\"truncated\": true") != Bytes::npos) {
    refuse("it is a stack that tifffile truncated to one page; save it with a page for each slice");
  }
  if (const auto slices = count("\nslices=", " SizeZ=\""); slices > 1 && pages > slices) {
    refuse("its {} pages are {} slices in several channels; save the one to analyse as a file of its own", pages,
           slices);
  }
  if (constexpr Bytes shapeKey = "{\"shape\": ["; description.starts_with(shapeKey) && pages > 1) {
    const Bytes shape = description.substr(0, description.find(']')).substr(shapeKey.size());
    std::vector<Bytes> sizes = wordsOf(shape, ", ");
    std::erase(sizes, "1");
    if (sizes.size() > 3 && sizes.front() != std::to_string(pages)) {
      refuse("its {} pages have the shape [{}], as a time series does, and are not one volume", pages, excerpt(shape));
    }
  }
  if (count("\nchannels=", " SizeC=\"") == pages && pages > 1) {
    context.warnings.emplace_back("its pages are marked as channels, and were read as slices");
  }
}

/// ITK knows only the resolution tags, so distances in a microscope's stack would be in the wrong unit unseen.
void warnOfCalibration(Bytes description, ReadContext& context) {
  const auto has = [&](Bytes text) { return description.find(text) != Bytes::npos; };
  if (description.starts_with("ImageJ=") ? has("\nunit=") && !has("\nunit=pixel") : has(" PhysicalSizeX=\"")) {
    context.warnings.emplace_back("the voxel size in its ImageJ or OME description is not used; --spacing sets one");
  }
}

void readTiffSpacing(const TiffFile& tiff, Grid& grid) {
  const auto unit = tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  const double across = tiff.tag<float>(TIFFTAG_XRESOLUTION, 1);
  const double down = tiff.tag<float>(TIFFTAG_YRESOLUTION, 1);
  if (unit == RESUNIT_NONE || !(across > 0 && down > 0) || !std::isfinite(across + down)) return;
  const double millimetres = unit == RESUNIT_INCH ? 25.4 : 10;
  grid.spacing = {millimetres / across, millimetres / down, 1};
}

}  // namespace

bool isTiff(Bytes start) {
  using namespace std::string_view_literals;
  const Bytes magic = start.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

Image readTiff(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  std::vector<TiffPage> pages;
  Grid grid;
  std::string description;
  std::uint64_t expansion = 8;
  eachTiffPage(contents.bytes(), [&](const TiffFile& tiff) {
    if (pages.empty()) {
      readTiffSpacing(tiff, grid);
      description = tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    }
    if (tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) expansion = 1 << 16;
    pages.emplace_back(tiff);
    if (pages.back() != pages.front()) refuse("page {} is of another size or type than the first", pages.size());
  });
  requirePlainStack(description, pages.size(), context);
  warnOfCalibration(description, context);
  const TiffPage& first = pages.front();
  grid.size = {first.width, first.height, pages.size()};
  const Shape shape =
      first.hasPalette() ? Shape(grid, VoxelType::uint8, 3) : Shape(grid, first.sampleType(), first.samples);
  requireRoomFor(grid.voxelCount(), file.size(), expansion);

  Image image = context.newImage(shape);
  Room rest = roomOf(image);
  eachTiffPage(contents.bytes(), [&](TiffFile& tiff) {
    const TiffPage page(tiff);
    const Room pixels = rest.first(shape.byteCount() / pages.size());
    rest = rest.subspan(pixels.size());
    readTiffBlocks(tiff, page, pixels);
    if (page.colours == PHOTOMETRIC_MINISWHITE) invertTiffGrey(page, pixels);
    orientTiffPage(tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION), page, pixels);
  });
  return image;
}

}  // namespace voxql::io
