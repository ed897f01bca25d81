#include "io/tiff/tiff_stack.hpp"

namespace voxql::io {

TiffStack::TiffStack(const TiffFile& tiff, std::vector<std::size_t> fullPages)
    : first(tiff),
      description(tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "")),
      pages(std::move(fullPages)),
      resolution{tiff.tag<float>(TIFFTAG_XRESOLUTION, 1), tiff.tag<float>(TIFFTAG_YRESOLUTION, 1)} {
  const auto unit = tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  millimetresPerResolutionUnit = unit == RESUNIT_NONE ? 0 : unit == RESUNIT_INCH ? millimetresPerInch : 10;
  if (!(resolution[0] > 0 && resolution[1] > 0) || !std::isfinite(resolution[0] + resolution[1])) {
    resolution = {1, 1};
  } else if (unit != RESUNIT_NONE) {
    spacing = {millimetresPerResolutionUnit / resolution[0], millimetresPerResolutionUnit / resolution[1], 1};
  }

  // Refuses a size past the limits.
  const std::size_t pageBytes =
      Shape(Grid::plane(first.width, first.height), first.sampleType(), first.samples).byteCount();
  if (pages.size() == 1 && first.bits == 8 * sizeOf(first.sampleType()) && TIFFIsTiled(tiff.handle()) == 0 &&
      tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE) {
    roomForPlanes = (tiff.size() - std::min(TIFFGetStrileOffset(tiff.handle(), 0), tiff.size())) / pageBytes;
  }
}

TiffStack::Position TiffStack::after(Position position, Bytes order) const {
  for (const char letter : order) {
    const std::size_t axis = Bytes("CZT").find(letter);
    if (axis == Bytes::npos) continue;
    if (++position[axis] < sizes[axis]) break;
    position[axis] = 0;
  }
  return position;
}

void TiffStack::layOut(Bytes order) {
  const double count = static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) * static_cast<double>(sizes[2]);
  if (count > static_cast<double>(std::max(pages.size(), roomForPlanes))) {
    refuse("it is truncated: it has {} of the {} pages that its description gives", pages.size(), count);
  }
  Position position{};
  for (std::size_t plane = 0; plane < static_cast<std::size_t>(count); ++plane, position = after(position, order)) {
    planes[pages.size() == 1 ? pages[0] + plane : pages[plane]] = position;
  }
}

}  // namespace voxql::io
