#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "voxql/image.hpp"

namespace voxql::page {

struct SceneLayer {
  std::string name;
  std::filesystem::path path;
  /// Read from `path` if empty.
  Image image;
  /// The sweep point that saved it.
  std::size_t point = 0;
};

struct SceneSources {
  /// To draw masks over. The first gives the grid.
  std::vector<SceneLayer> images;
  std::vector<SceneLayer> masks;
  /// As `--spacing`.
  std::vector<double> spacing;
};

// A scene is the JSON that assets/viewer.js draws. A file that cannot be read becomes a note in it.

/// Three slices, through the masks of the same point as the first.
std::string sliceScene(SceneSources sources);
/// Every slice.
std::string volumeScene(SceneSources sources);

}  // namespace voxql::page
