#pragma once

#include <span>
#include <vector>

#include "device/device.hpp"
#include "ops/field.hpp"

namespace voxql {

struct UploadedImage {
  std::vector<Field> channels;
  /// Whether a NaN or an infinity became 0.
  bool hadNonFinite = false;
  /// Whether a whole number became another.
  bool hadRounded = false;
};

/// One padded field for each channel, in the narrowest storage that holds the image's type.
UploadedImage uploadImage(Device& device, const Image& image);

/// A mask as bytes of 0 and 1, or number images as the float32 channels of one image.
Image downloadImage(Device& device, const Grid& grid, std::span<const Field> channels, bool isMask,
                    const ImageAllocator& allocate);

/// Whether two uploaded channels hold the same bits.
bool sameVoxels(Device& device, const Buffer& a, const Buffer& b);

}  // namespace voxql
