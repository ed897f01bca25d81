#include <png.h>

#include <cmath>

#include "io/compression.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

[[noreturn]] void refusePng(png_structp, const char* message) {
  const Bytes cause = message;
  const bool checksum = cause.ends_with("CRC error") || cause.ends_with("data check");
  refuse("it is damaged: {}{}", excerpt(cause), checksum ? " (a bad checksum)" : "");
}

/// libpng only warns of pixels whose own checksum is bad. Its other warnings are about chunks that it passes over.
void notePngWarning(png_structp png, const char* message) {
  if (Bytes(message).ends_with("incorrect data check")) refusePng(png, message);
}

/// As in ITK, an sCAL chunk's numbers are taken for mm.
Grid pngGrid(png_structp png, png_infop info) {
  Grid grid = Grid::plane(png_get_image_width(png, info), png_get_image_height(png, info));
  int unit = 0;
  std::array<char*, 2> steps{};
  if (png_get_sCAL_s(png, info, &unit, &steps[0], &steps[1]) != 0) {
    for (std::size_t axis = 0; axis < 2; ++axis) grid.spacing[axis] = parsed<double>(steps[axis]).value_or(1);
  }
  return grid;
}

/// All 256 entries, with alpha if any has it. Those that the file leaves out are black.
std::string pngPalette(png_structp png, png_infop info) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int colourCount = 0;
  int alphaCount = 0;
  png_get_PLTE(png, info, &colours, &colourCount);
  png_get_tRNS(png, info, &alphas, &alphaCount, nullptr);
  std::string palette;
  for (int index = 0; index < PNG_MAX_PALETTE_LENGTH; ++index) {
    const auto [red, green, blue] = index < colourCount ? colours[index] : png_color{};
    for (const png_byte part : {red, green, blue}) palette += static_cast<char>(part);
    if (alphaCount > 0) palette += static_cast<char>(index < alphaCount ? alphas[index] : 255);
  }
  return palette;
}

}  // namespace

bool isPng(Bytes start) { return start.starts_with("\x89PNG"); }

Image readPng(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refusePng, notePngWarning);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> closer(nullptr, [&](void*) { png_destroy_read_struct(&png, &info, nullptr); });
  if (info == nullptr) throw std::bad_alloc();
  Bytes rest = contents.bytes();
  png_set_read_fn(png, &rest, [](png_structp from, png_bytep to, std::size_t count) {
    Bytes& left = *static_cast<Bytes*>(png_get_io_ptr(from));
    if (count > left.size()) refuse("it is truncated: the PNG data stop before their end");
    left.remove_prefix(left.copy(reinterpret_cast<char*>(to), count));
  });
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_read_info(png, info);
  if (contents.bytes().substr(0, file.size() - rest.size()).find(Bytes("\0\0\0\10acTL", 8)) != Bytes::npos) {
    context.warnings.emplace_back("it is animated, and only its first picture was read");
  }

  // The size is checked before libpng takes memory for a row.
  const Grid grid = Shape(pngGrid(png, info), VoxelType::uint8).grid;
  requireRoomFor(png_get_rowbytes(png, info) * grid.size[1], file.size(), deflateExpansion);
  const bool hasPalette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  const std::string palette = hasPalette ? pngPalette(png, info) : "";
  hasPalette ? png_set_packing(png) : png_set_expand(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const VoxelType type = png_get_bit_depth(png, info) == 16 ? VoxelType::uint16 : VoxelType::uint8;
  Shape shape(grid, type, png_get_channels(png, info));
  Image stored = hasPalette ? shape.usePalette(static_cast<int>(palette.size() / PNG_MAX_PALETTE_LENGTH)) : Image();
  Image image = context.newImage(shape);
  if (!hasPalette) stored = image;
  for (std::size_t row = 0; row < passes * grid.size[1]; ++row) {
    png_read_row(png, reinterpret_cast<png_bytep>(stored.data()) + row % grid.size[1] * png_get_rowbytes(png, info),
                 nullptr);
  }
  png_read_end(png, nullptr);
  convertByteOrder(roomOf(image), sizeOf(type), std::endian::big);
  if (hasPalette) paint(bytesOf(stored), type, palette, shape.channels, roomOf(image).data());
  return image;
}

std::string encodePng(const Image& image) {
  const auto fail = [](png_structp, const char* message) { throw Fault(message); };
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, notePngWarning);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> closer(nullptr, [&](void*) { png_destroy_write_struct(&png, &info); });
  if (info == nullptr) throw std::bad_alloc();
  std::string file;
  const auto append = [](png_structp to, png_bytep from, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(to))->append(reinterpret_cast<const char*>(from), count);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  const Grid& grid = image.grid();
  constexpr std::array kinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  png_set_IHDR(png, info, grid.size[0], grid.size[1], image.type() == VoxelType::uint8 ? 8 : 16,
               kinds[image.channels() - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sCAL_s(png, info, PNG_SCALE_METER, fmt::format("{}", grid.spacing[0]).c_str(),
                 fmt::format("{}", grid.spacing[1]).c_str());
  png_set_compression_level(png, 4);
  png_write_info(png, info);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  for (std::size_t at = 0; at < image.byteCount(); at += image.byteCount() / grid.size[1]) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(image.data() + at));
  }
  png_write_end(png, nullptr);
  return file;
}

}  // namespace voxql::io
