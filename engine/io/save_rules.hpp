#pragma once

#include <filesystem>

#include "voxql/image.hpp"

namespace voxql::io {

/// Throws Error unless the extension of `path` names a format that can be written.
void requireKnownFormat(const std::filesystem::path& path);

/// The same, and throws if that format cannot hold an image of this grid, such as a 3D one in a picture.
void requireWritable(const std::filesystem::path& path, const Grid& grid);

}  // namespace voxql::io
