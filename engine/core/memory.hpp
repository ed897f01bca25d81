#pragma once

#include "voxql/image.hpp"

namespace voxql {

/// What an ImageAllocator falls back on. Throws Error if a cap on address space leaves no room.
std::shared_ptr<std::byte> ordinaryMemory(const Grid& grid, VoxelType type, int channels);

}  // namespace voxql
