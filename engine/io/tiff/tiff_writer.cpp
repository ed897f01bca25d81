#include "core/voxel_types.hpp"
#include "io/tiff/tiff_file.hpp"
#include "io/writers.hpp"

namespace voxql::io {

std::string encodeTiff(const Image& image) {
  const auto [width, height, depth] = image.grid().size;
  const std::size_t rowBytes = image.byteCount() / height / depth;
  const std::size_t stripRows = std::clamp<std::size_t>((1 << 20) / rowBytes, 1, height);
  const int format = withVoxelType(image.type(), []<typename T>(T) {
    return std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP
           : std::is_signed_v<T>       ? SAMPLEFORMAT_INT
                                       : SAMPLEFORMAT_UINT;
  });
  TiffFile tiff({}, image.byteCount() > INT32_MAX ? "w8" : "w");
  const auto set = [&](std::uint32_t tag, auto... values) {
    tiff.require(TIFFSetField(tiff.handle(), tag, values...) != 0);
  };
  for (std::size_t page = 0; page < depth; ++page) {
    set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(width));
    set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(height));
    set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(stripRows));
    set(TIFFTAG_SAMPLESPERPIXEL, image.channels());
    set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeOf(image.type())));
    set(TIFFTAG_SAMPLEFORMAT, format);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, image.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA; image.channels() == 4) set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    set(TIFFTAG_XRESOLUTION, 10 / image.grid().spacing[0]);
    set(TIFFTAG_YRESOLUTION, 10 / image.grid().spacing[1]);
    for (std::size_t top = 0; top < height; top += stripRows) {
      auto* const rows = const_cast<std::byte*>(image.data()) + (page * height + top) * rowBytes;
      const auto size = static_cast<tmsize_t>(std::min(stripRows, height - top) * rowBytes);
      tiff.require(TIFFWriteRawStrip(tiff.handle(), top / stripRows, rows, size) == size);
    }
    tiff.require(TIFFWriteDirectory(tiff.handle()) != 0);
  }
  return std::move(tiff.written());
}

}  // namespace voxql::io
