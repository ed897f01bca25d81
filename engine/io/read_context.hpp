#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/open_file.hpp"
#include "voxql/image.hpp"

namespace voxql::io {

/// All of an image but its voxels, as it is returned: squeezed, and within the limits.
struct Shape {
  /// Refuses what no image can be.
  Shape(const Grid& stored, VoxelType voxelType, std::uint64_t channelCount = 1, std::uint64_t frameCount = 1);

  std::size_t sampleCount() const { return frames * grid.voxelCount() * channels; }
  std::size_t byteCount() const { return sampleCount() * sizeOf(type); }
  /// With uninitialised voxels. `allocate` is not used for a series.
  Image image(const ImageAllocator& allocate = {}) const;
  /// Turns the shape of a palette's indices into that of their colours, in bytes. Returns the indices, to be filled.
  Image usePalette(int colourChannels);

  Grid grid;
  VoxelType type;
  int channels;
  std::size_t frames;
  /// An image has no place unless its reader says so.
  ImageNotes notes{.placed = false};
};

/// What a reader gets from readImage, and what it hands back beside the image.
struct ReadContext {
  /// The image to fill and return. To be called once, as soon as the file is known to be able to hold that much.
  Image newImage(const Shape& shape);

  const ImageAllocator& allocate;
  const std::function<void(const Image&)>& onHeader;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;
  /// What `allocate` gave.
  std::shared_ptr<std::byte> memory;
};

/// The first bytes of a file, unpacked if it is gzipped: enough for any header of a fixed size.
std::string unpackedStart(const OpenFile& file);

/// A grid of the first three sizes, with no geometry. Refuses a size below 1.
Grid gridOfSizes(std::span<const std::int64_t> sizes);
/// The size of the one axis after those, or 1.
std::uint64_t framesOfSizes(std::span<const std::int64_t> sizes);

/// Copies samples that lie channel after channel, in runs of `run` voxels, into an image's own order.
inline void interleave(Bytes planes, std::size_t run, Image& image) {
  transpose(planes, image.channels(), run, sizeOf(image.type()), roomOf(image));
}

/// Gives each of the indices, which are uint8 or uint16, its entry in a palette.
void paint(Bytes indices, VoxelType type, Bytes palette, std::size_t entryBytes, char* colours);

}  // namespace voxql::io
