#pragma once

#include <filesystem>
#include <vector>

#include "voxql/image.hpp"

namespace voxql::io {

/// Throws Error unless the extension of `path` names a format that can be written.
void requireKnownFormat(const std::filesystem::path& path);

/// The same, and throws if that format cannot hold an image of this grid, such as a 3D one in a picture.
void requireWritable(const std::filesystem::path& path, const Grid& grid);

/// Every file that a save to `path` writes or replaces: `path` first, then the other file of a pair.
/// Throws as requireKnownFormat does.
std::vector<std::filesystem::path> filesOfSave(const std::filesystem::path& path);

/// The files that a load of `path` reads, found without decoding it. Of a damaged image, those that are known.
std::vector<std::filesystem::path> filesOfLoad(const std::filesystem::path& path);

}  // namespace voxql::io
