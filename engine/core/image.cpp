#include "voxql/image.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "core/grid.hpp"
#include "core/memory.hpp"
#include "core/system/address_space.hpp"
#include "core/voxel_types.hpp"
#include "voxql/error.hpp"

namespace voxql {

std::size_t sizeOf(VoxelType type) {
  return withVoxelType(type, [](auto voxel) { return sizeof(voxel); });
}

std::shared_ptr<std::byte> ordinaryMemory(const Grid& grid, VoxelType type, int channels) {
  const std::size_t bytes = grid.voxelCount() * channels * sizeOf(type);
  const Reservation room(bytes, "an image of " + describeSize(grid));
  return {static_cast<std::byte*>(std::malloc(bytes)), std::free};
}

Image::Image(const Grid& grid, VoxelType type, int channels, const ImageAllocator& allocate)
    : grid_(grid), type_(type), channels_(channels) {
  requireUsable(grid);
  if (channels < 1 || channels > 4) throw Error(fmt::format("an image has 1 to 4 channels, not {}", channels));
  const std::size_t bytes = grid.voxelCount() * channels * sizeOf(type);
  voxels_ = allocate ? allocate(grid, type, channels) : ordinaryMemory(grid, type, channels);
  if (!voxels_) throw Error(fmt::format("no memory for an image of {} ({} bytes)", describeSize(grid), bytes));
}

Image Image::view(const void* voxels, const Grid& grid, VoxelType type, int channels,
                  const std::shared_ptr<const void>& owner) {
  if (voxels == nullptr) throw Error("an image's voxels are a null pointer");
  auto* const bytes = static_cast<std::byte*>(const_cast<void*>(voxels));
  return {grid, type, channels, [&](const Grid&, VoxelType, int) { return std::shared_ptr<std::byte>(owner, bytes); }};
}

Image Image::asMask() const {
  if (type_ != VoxelType::uint8 || channels_ != 1) throw Error("a mask has one channel of uint8 voxels");
  Image mask = *this;
  mask.mask_ = true;
  return mask;
}

Image Image::withGrid(const Grid& grid) const {
  requireUsable(grid);
  if (grid.voxelCount() != grid_.voxelCount()) {
    throw Error(fmt::format("an image of {} does not fit a grid of {}", describeSize(grid_), describeSize(grid)));
  }
  Image moved = *this;
  moved.grid_ = grid;
  return moved;
}

void Image::requireType(VoxelType type) const {
  if (type != type_) throw Error("the image's voxels are of another type than the one asked for");
}

}  // namespace voxql
