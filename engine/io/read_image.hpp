#pragma once

#include "voxql/files.hpp"

namespace voxql::io {

/// As voxql::readImage. `onHeader` is called at most once, as soon as the header is known, with the image to be
/// returned. Its grid, type, channels, frames and notes are final, but no voxels are filled yet, nor palette indices.
LoadedImage readImage(const std::filesystem::path& path, const ImageAllocator& allocate,
                      const std::function<void(const Image&)>& onHeader);

}  // namespace voxql::io
