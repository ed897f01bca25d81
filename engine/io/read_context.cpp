#include "io/read_context.hpp"

#include "core/grid.hpp"
#include "core/limits.hpp"
#include "voxql/error.hpp"

namespace voxql::io {

Shape::Shape(const Grid& stored, VoxelType voxelType, std::uint64_t channelCount, std::uint64_t frameCount)
    : grid(stored.squeezed()), type(voxelType), channels(static_cast<int>(channelCount)), frames(frameCount) {
  try {
    requireUsable(stored);
  } catch (const Error& error) {
    throw Fault(error.cause());
  }
  if (channelCount < 1 || channelCount > limits::channels) {
    refuse("it has {} channels, outside the limit of 1 to {}", channelCount, limits::channels);
  }
  if (frames < 1 || frames > limits::frames)
    refuse("it has {} frames, outside the limit of 1 to {}", frames, limits::frames);
  if (frames > limits::imageFileBytes / (grid.voxelCount() * channels * sizeOf(type))) {
    refuse("its voxels are past the limit of {} bytes", limits::imageFileBytes);
  }
}

Image Shape::image(const ImageAllocator& allocate) const {
  return (frames > 1 ? Image::series(frames, grid, type, channels) : Image(grid, type, channels, allocate))
      .withNotes(notes);
}

Image ReadContext::newImage(const Shape& shape) const {
  Image image = shape.image(allocate);
  if (onHeader) onHeader(image);
  return image;
}

Grid gridOfSizes(std::span<const std::int64_t> sizes) {
  Grid grid;
  grid.dimension = sizes.size() < 3 ? 2 : 3;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 1) refuse("its header gives an impossible size of {} for axis {}", sizes[axis], axis + 1);
    if (axis < 3) {
      grid.size[axis] = sizes[axis];
    } else if (sizes[axis] > 1) {
      refuse("it is a {}D image, such as a time series, of {} volumes; save the one to analyse as a 3D file", axis + 1,
             sizes[axis]);
    }
  }
  return grid;
}

void paint(Bytes indices, VoxelType type, Bytes palette, std::size_t channels, char* colours) {
  const std::size_t width = sizeOf(type);
  for (std::size_t at = 0; at < indices.size(); at += width) {
    const std::size_t index =
        width == 1 ? static_cast<std::uint8_t>(indices[at]) : numberAt<std::uint16_t>(indices, at, std::endian::native);
    if ((index + 1) * channels > palette.size()) refuse("it is damaged: a pixel's colour is not in its palette");
    for (std::size_t channel = 0; channel < channels; ++channel) *colours++ = palette[index * channels + channel];
  }
}

}  // namespace voxql::io
