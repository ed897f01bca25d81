#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "voxql/export.hpp"
#include "voxql/image.hpp"

namespace voxql {

struct LoadedImage {
  Image image;
  std::vector<std::string> warnings;
  /// Every file that it was read from: a header and its data files, or the slices in a folder.
  std::vector<std::filesystem::path> files;
};

/// Reads an image file or a folder of DICOM slices as `load` does, on any thread. Throws Error.
/// `allocate` is called at most once, as soon as the header is known, with the shape of the image to be returned.
VOXQL_API LoadedImage readImage(const std::filesystem::path& path, const ImageAllocator& allocate = {});

/// Writes an image as `save` does, on any thread, and returns warnings. On an Error the old file is whole.
VOXQL_API std::vector<std::string> writeImage(const std::filesystem::path& path, const Image& image);

}  // namespace voxql
