#include <cmath>
#include <cstdio>
// After <cstdio>, which it needs.
#include <jpeglib.h>
// After <jpeglib.h>, whose settings number its messages.
#include <jerror.h>

#include "io/compression.hpp"
#include "io/geometry.hpp"
#include "io/readers.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

/// libjpeg only warns of damage, and fills it with grey.
struct JpegErrors : jpeg_error_mgr {
  JpegErrors() : jpeg_error_mgr{} {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr common) {
      if (common->err->msg_code == JWRN_JPEG_EOF) refuse("it is truncated: the JPEG data stop before their end");
      std::array<char, JMSG_LENGTH_MAX> cause{};
      common->err->format_message(common, cause.data());
      refuse("it is damaged, or an unsupported kind of JPEG: {}", cause.data());
    };
    emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
      if (code != JWRN_EXTRANEOUS_DATA) common->err->error_exit(common);
      ++common->err->num_warnings;
    };
  }
};

/// For the density units 1 and 2: an inch and a centimetre.
constexpr std::array<double, 3> millimetresPerDensityUnit{0, millimetresPerInch, 10};

/// Densities are whole numbers, so it takes the unit that comes closest.
void setJpegDensity(const Grid& grid, jpeg_compress_struct& encoder) {
  double leastError = INFINITY;
  for (const UINT8 unit : {1, 2}) {
    const double millimetres = millimetresPerDensityUnit[unit];
    const double across = std::round(millimetres / grid.spacing[0]);
    const double down = std::round(millimetres / grid.spacing[1]);
    const double error =
        std::abs(millimetres / across - grid.spacing[0]) + std::abs(millimetres / down - grid.spacing[1]);
    if (error >= leastError || std::max(across, down) > UINT16_MAX) continue;
    leastError = error;
    encoder.density_unit = unit;
    encoder.X_density = static_cast<UINT16>(across);
    encoder.Y_density = static_cast<UINT16>(down);
  }
}

}  // namespace

bool isJpeg(Bytes start) { return start.starts_with("\xff\xd8\xff"); }

Image readJpeg(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  JpegErrors errors;
  jpeg_decompress_struct decoder{.err = &errors};
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> closer(&decoder, jpeg_destroy_decompress);
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(contents.bytes().data()), file.size());
  jpeg_read_header(&decoder, TRUE);
  const std::size_t channels = decoder.num_components;
  if (channels != 1 && channels != 3)
    refuse("it is a JPEG of {} channels, such as CMYK; save it as grey or RGB", channels);
  Grid grid = Grid::plane(decoder.image_width, decoder.image_height);
  if ((decoder.density_unit == 1 || decoder.density_unit == 2) && decoder.X_density > 0 && decoder.Y_density > 0) {
    const double millimetres = millimetresPerDensityUnit[decoder.density_unit];
    grid.spacing = {millimetres / decoder.X_density, millimetres / decoder.Y_density, 1};
    if (grid.spacing != Grid{}.spacing) warnOfPrintResolution(grid.spacing[0], context.warnings);
  }
  const Shape shape(grid, VoxelType::uint8, channels);
  // Huffman coding takes a bit or more for each block of 64 pixels.
  requireRoomFor(grid.voxelCount(), file.size(), 4096);

  Image image = context.newImage(shape);
  jpeg_start_decompress(&decoder);
  for (JSAMPROW row = image.voxels<JSAMPLE>().data(); decoder.output_scanline < decoder.output_height;) {
    row += grid.size[0] * channels * jpeg_read_scanlines(&decoder, &row, 1);
  }
  jpeg_finish_decompress(&decoder);
  if (errors.num_warnings > 0)
    context.warnings.emplace_back("it has stray bytes between its parts, so it may be damaged");
  return image;
}

std::string encodeJpeg(const Image& image) {
  JpegErrors errors;
  jpeg_compress_struct encoder{.err = &errors};
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> closer(&encoder, jpeg_destroy_compress);
  jpeg_create_compress(&encoder);
  unsigned char* file = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &file, &size);
  encoder.image_width = image.grid().size[0];
  encoder.image_height = image.grid().size[1];
  encoder.input_components = image.channels();
  encoder.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, 95, TRUE);
  setJpegDensity(image.grid(), encoder);
  jpeg_start_compress(&encoder, TRUE);
  for (auto* row = const_cast<JSAMPROW>(image.voxels<JSAMPLE>().data());
       encoder.next_scanline < encoder.image_height;) {
    row += image.grid().size[0] * image.channels() * jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(file, std::free);
  return {reinterpret_cast<const char*>(file), size};
}

}  // namespace voxql::io
