#include "io/read_context.hpp"

#include "core/grid.hpp"
#include "core/voxel_types.hpp"
#include "voxql/error.hpp"

namespace voxql::io {

Shape::Shape(const Grid& stored, VoxelType voxelType, std::uint64_t channelCount)
    : grid(stored.squeezed()), type(voxelType), channels(static_cast<int>(channelCount)) {
  try {
    requireUsable(stored);
  } catch (const Error& error) {
    throw Fault(error.cause());
  }
  if (channelCount < 1 || channelCount > 4) refuse("it has {} channels, and an image has 1 to 4", channelCount);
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

void interleave(Bytes planes, std::size_t run, Image& image) {
  withVoxelType(image.type(), [&](auto zero) {
    const auto samples = image.voxels<decltype(zero)>();
    const std::size_t channels = image.channels();
    const char* next = slice(planes, 0, image.byteCount()).data();
    for (std::size_t first = 0; first < samples.size(); first += run * channels) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        for (std::size_t voxel = 0; voxel < run; ++voxel, next += sizeof(zero)) {
          std::memcpy(&samples[first + voxel * channels + channel], next, sizeof(zero));
        }
      }
    }
  });
}

}  // namespace voxql::io
