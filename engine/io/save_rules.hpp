#pragma once

#include <filesystem>
#include <vector>

#include "voxql/image.hpp"

namespace voxql::io {

/// Throws Error unless `path` names a format that can hold an image of this grid, or a series of them.
void requireWritable(const std::filesystem::path& path, const Grid& grid, bool isSeries = false);

/// Throws Error unless `path` names a format that keeps every value of this type, as labels need.
void requireExact(const std::filesystem::path& path, VoxelType type);

/// Every file that a save to `path` writes or replaces: `path` first, then the other file of a pair.
/// Throws Error unless the extension of `path` names a format that can be written.
std::vector<std::filesystem::path> filesOfSave(const std::filesystem::path& path);

}  // namespace voxql::io
