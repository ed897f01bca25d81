#pragma once

#include <filesystem>
#include <string>

namespace voxql::io {

/// A path such as "study#3", which names one series of a DICOM folder, or one segment of a segmentation.
struct ChosenPath {
  /// A path that exists is taken whole, whatever its name.
  explicit ChosenPath(const std::filesystem::path& path);

  /// The file or folder on disk.
  std::filesystem::path stored;
  std::string choice;
};

}  // namespace voxql::io
