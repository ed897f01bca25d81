#include "labelling/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/harness.hpp"

namespace voxql::bench {
namespace {

struct Cell {
  int x, y, z;
};

Cell extentOf(const Grid& grid) {
  return {static_cast<int>(grid.size[0]), static_cast<int>(grid.size[1]), static_cast<int>(grid.size[2])};
}

Cell cellOf(Cell size, std::size_t index) {
  const auto row = static_cast<int>(index / size.x);
  return {static_cast<int>(index % size.x), row % size.y, row / size.y};
}

std::size_t indexOf(Cell size, Cell at) { return (std::size_t{1} * at.z * size.y + at.y) * size.x + at.x; }

bool inBlobs(Cell /*size*/, Cell at) {
  return std::sin(at.x * 0.11 + std::sin(at.y * 0.031)) + std::sin(at.y * 0.09) + std::sin(at.z * 0.13) > 0.9;
}

/// At about the density where one component first spans the image.
bool inNoise(Cell size, Cell at) { return randomShare(indexOf(size, at)) < (size.z > 1 ? 0.0976 : 0.407); }

/// Rings, each cut open and joined to the next. Slices are joined at the outer and the inner end in turn.
bool inSpiral(Cell size, Cell at) {
  if (at.z % 2 == 1) {
    const int end = at.z % 4 == 1 ? (std::min(size.x, size.y) - 1) / 4 * 2 : 0;
    return at.x == end && at.y == end;
  }
  const int ring = std::min({at.x, at.y, size.x - 1 - at.x, size.y - 1 - at.y});
  return (ring % 2 == 0) != (at.x == ring && at.y == ring + 1);
}

/// Up and down the columns, so that nearly every run along x is one voxel long.
bool inSnake(Cell size, Cell at) {
  if (at.z % 2 == 1) return at.y == 0 && at.x == (at.z % 4 == 1 ? (size.x - 1) / 2 * 2 : 0);
  return at.x % 2 == 0 || at.y == (at.x % 4 == 1 ? size.y - 1 : 0);
}

bool inCheckerboard(Cell /*size*/, Cell at) { return (at.x + at.y + at.z) % 2 == 0; }

}  // namespace

Image drawPattern(std::string_view name, const Grid& grid) {
  const std::map<std::string_view, bool (*)(Cell, Cell)> patterns{{"blobs", inBlobs},
                                                                  {"noise", inNoise},
                                                                  {"spiral", inSpiral},
                                                                  {"snake", inSnake},
                                                                  {"checkerboard", inCheckerboard}};
  const auto holds = patterns.at(name);
  const Cell size = extentOf(grid);
  Image mask(grid, VoxelType::uint8);
  const auto voxels = mask.voxels<std::uint8_t>();
  for (std::size_t index = 0; index < voxels.size(); ++index) voxels[index] = holds(size, cellOf(size, index)) ? 1 : 0;
  return mask;
}

std::vector<std::uint32_t> floodLabels(const Image& mask) {
  const Cell size = extentOf(mask.grid());
  const auto voxels = mask.voxels<std::uint8_t>();
  std::vector<std::uint32_t> labels(voxels.size());
  std::vector<Cell> front;
  std::uint32_t count = 0;
  const auto spreadFrom = [&](Cell at) {
    for (int z = std::max(at.z - 1, 0); z < std::min(at.z + 2, size.z); ++z) {
      for (int y = std::max(at.y - 1, 0); y < std::min(at.y + 2, size.y); ++y) {
        for (int x = std::max(at.x - 1, 0); x < std::min(at.x + 2, size.x); ++x) {
          const std::size_t index = indexOf(size, {x, y, z});
          if (voxels[index] == 0 || labels[index] != 0) continue;
          labels[index] = count;
          front.push_back({x, y, z});
        }
      }
    }
  };
  for (std::size_t seed = 0; seed < voxels.size(); ++seed) {
    if (voxels[seed] == 0 || labels[seed] != 0) continue;
    ++count;
    for (spreadFrom(cellOf(size, seed)); !front.empty();) {
      const Cell next = front.back();
      front.pop_back();
      spreadFrom(next);
    }
  }
  return labels;
}

}  // namespace voxql::bench
