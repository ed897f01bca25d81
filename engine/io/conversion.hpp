#pragma once

#include <string>
#include <vector>

#include "voxql/image.hpp"

/// Fits an image to what a format can hold, with a warning where that loses something.
namespace voxql::io {

/// A mask as 0 and 255.
Image blackAndWhite(const Image& mask);

/// Clamped to 0..255 and truncated; NaN becomes 0.
Image clampedToBytes(const Image& image, std::vector<std::string>& warnings);

Image roundedToFloats(const Image& image, std::vector<std::string>& warnings);

/// As grey (1), RGB (3) or RGBA (4). Alpha can be kept or dropped, but not added.
Image withChannels(const Image& image, int channels, std::vector<std::string>& warnings);

}  // namespace voxql::io
