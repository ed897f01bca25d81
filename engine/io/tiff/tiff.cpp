#include <cmath>
#include <utility>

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

  std::ptrdiff_t width, height;
  std::size_t samples;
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

/// Fills the upright picture at `pixels`, whose pixels are `pixelBytes` apart.
void readTiffPage(TiffFile& tiff, const TiffPage& page, char* pixels, std::ptrdiff_t pixelBytes) {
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
  // The steps in the picture from a stored pixel to the next, and from a stored row to the next.
  const auto turn = tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION);
  const std::ptrdiff_t across = turn == ORIENTATION_TOPRIGHT || turn == ORIENTATION_BOTRIGHT ? -pixelBytes : pixelBytes;
  const std::ptrdiff_t down =
      page.width * (turn == ORIENTATION_BOTLEFT || turn == ORIENTATION_BOTRIGHT ? -pixelBytes : pixelBytes);
  pixels -= (across < 0 ? across * (page.width - 1) : 0) + (down < 0 ? down * (page.height - 1) : 0);
  const bool inverted = page.colours == PHOTOMETRIC_MINISWHITE && page.format != SAMPLEFORMAT_IEEEFP;

  ByteBuffer block(rowBytes * blockHeight);
  ByteBuffer samples(page.width * itemBytes);
  for (std::uint32_t plane = 0, index = 0; plane < planes; ++plane, pixels += itemBytes) {
    for (std::ptrdiff_t top = 0; top < page.height; top += blockHeight) {
      const std::ptrdiff_t rows = std::min(blockHeight, page.height - top);
      for (std::ptrdiff_t left = 0; left < page.width; left += blockWidth) {
        tiff.readBlock(index++, block.room().first(rowBytes * (tiled ? blockHeight : rows)));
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
  grid.size = {static_cast<std::size_t>(first.width), static_cast<std::size_t>(first.height), pages.size()};
  const Shape shape =
      first.hasPalette() ? Shape(grid, VoxelType::uint8, 3) : Shape(grid, first.sampleType(), first.samples);
  requireRoomFor(grid.voxelCount(), file.size(), expansion);

  Image image = context.newImage(shape);
  const std::size_t area = grid.size[0] * grid.size[1];
  const auto pixelBytes = static_cast<std::ptrdiff_t>(first.samples * sizeOf(first.sampleType()));
  ByteBuffer indices(first.hasPalette() ? area * pixelBytes : 0);
  char* next = roomOf(image).data();
  eachTiffPage(contents.bytes(), [&](TiffFile& tiff) {
    const TiffPage page(tiff);
    readTiffPage(tiff, page, page.hasPalette() ? indices.room().data() : next, pixelBytes);
    if (page.hasPalette()) paint(indices.bytes(), page.sampleType(), tiffPalette(tiff, page), 3, next);
    next += shape.byteCount() / pages.size();
  });
  return image;
}

}  // namespace voxql::io
