#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/open_file.hpp"
#include "voxql/image.hpp"

namespace voxql::io {

/// The shape of an image as it is returned: squeezed, and within the limits.
struct Shape {
  /// Refuses what no image can be.
  Shape(const Grid& stored, VoxelType voxelType, std::uint64_t channelCount = 1);

  std::size_t sampleCount() const { return grid.voxelCount() * channels; }
  std::size_t byteCount() const { return sampleCount() * sizeOf(type); }

  Grid grid;
  VoxelType type;
  int channels;
};

/// What a reader gets from readImage, and what it hands back beside the image.
struct ReadContext {
  /// To be called once, and only when the file is known to be able to hold that much.
  Image newImage(const Shape& shape) const { return {shape.grid, shape.type, shape.channels, allocate}; }

  const ImageAllocator& allocate;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;
};

/// A grid of these sizes with no geometry. Refuses a size below 1, and a series of volumes.
Grid gridOfSizes(std::span<const std::int64_t> sizes);

/// Copies samples that lie channel after channel, in runs of `run` voxels, into an image's own order.
inline void interleave(Bytes planes, std::size_t run, Image& image) {
  transpose(planes, image.channels(), run, sizeOf(image.type()), roomOf(image));
}

/// Gives each of the indices, which are uint8 or uint16, its entry in a palette of `channels` bytes a colour.
void paint(Bytes indices, VoxelType type, Bytes palette, std::size_t channels, char* colours);

}  // namespace voxql::io
