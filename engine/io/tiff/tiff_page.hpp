#pragma once

#include "io/tiff/tiff_file.hpp"

namespace voxql::io {

/// How a page stores its pixels.
struct TiffPage {
  explicit TiffPage(const TiffFile& tiff);

  bool operator==(const TiffPage&) const = default;
  bool hasPalette() const { return colours == PHOTOMETRIC_PALETTE; }
  /// Whether its rows are the upright picture's columns.
  bool isTransposed() const { return orientation >= ORIENTATION_LEFTTOP; }
  VoxelType sampleType() const;

  std::ptrdiff_t width, height;
  std::size_t samples;
  unsigned bits, format, colours, orientation;
};

/// Red, green and blue for each index.
std::string tiffPalette(const TiffFile& tiff, const TiffPage& page);

/// Fills the upright picture at `pixels`, whose pixels are `pixelBytes` apart. See readBlock for `shift`.
void readTiffPage(TiffFile& tiff, const TiffPage& page, std::uint64_t shift, char* pixels, std::ptrdiff_t pixelBytes);

}  // namespace voxql::io
