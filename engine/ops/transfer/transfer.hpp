#pragma once

#include <span>
#include <vector>

#include "device/queue.hpp"
#include "ops/field.hpp"

namespace voxql {

/// A larger image goes to and from the device in parts.
inline constexpr std::size_t largestStaging = 40 << 20;

/// What a file's header says, which is all that planning needs.
struct ImageHeader {
  Grid grid;
  VoxelType type = VoxelType::float32;
  /// 0 for a file that is missing, and that nothing needs.
  int channels = 0;
  std::size_t frames = 1;
  ImageNotes notes;

  static ImageHeader of(const Image& image) {
    return {image.grid(), image.type(), image.empty() ? 0 : image.channels(), image.frames(), image.notes()};
  }
};

struct UploadedImage {
  std::vector<Field> channels;
  /// Whether a NaN or an infinity became 0, or for labels, whether a value was none.
  bool hadNonFinite = false;
  /// Whether a whole number became another.
  bool hadRounded = false;
};

/// One padded field for each channel, in the narrowest storage that holds the image's type.
/// Here and below, `voxels` is null where the launches are only recorded.
UploadedImage uploadImage(Queue& queue, const ImageHeader& image, const std::byte* voxels, bool asLabels = false);

/// uint32 for a label map, and else float32.
VoxelType downloadedType(ValueKind kind);
/// A label map, or number images as the channels of one image.
void downloadImage(Queue& queue, const Grid& grid, std::span<const Field> channels, ValueKind kind, std::byte* voxels);

/// A number image, held as float32.
Field widened(Queue& queue, const Grid& grid, const Field& image);

/// Whether two uploaded channels hold the same bits.
bool sameVoxels(Queue& queue, const Buffer& a, const Buffer& b);

}  // namespace voxql
