#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "voxql/image.hpp"

/// Grids and images to test operators on.
namespace voxql::test {

/// A number image, or a mask of 0 and 1, in raster order.
using Voxels = std::vector<float>;
using Point = std::array<int, 3>;

constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr float infinite = std::numeric_limits<float>::infinity();
constexpr float largestFloat = std::numeric_limits<float>::max();

/// One for each way that the device holds a number image.
constexpr VoxelType storedTypes[] = {VoxelType::uint8, VoxelType::int16, VoxelType::uint16, VoxelType::float32};

/// Whether VOXQL_TEST_SMALL asks for grids that a simulator can get through.
bool smallOnly();

Grid spaced(Grid grid, const std::array<double, 3>& spacing);
/// 2D and 3D, with awkward widths and spacings, and small enough for brute force.
std::vector<Grid> awkwardGrids();
/// The same, and two that take many work-groups.
std::vector<Grid> gridsOfAllSizes();
/// Each with one axis over 65,535.
std::vector<Grid> longGrids();

inline int lengthOf(const Grid& grid, int axis) { return static_cast<int>(grid.size[axis]); }

inline std::size_t indexOf(const Grid& grid, Point at) { return (at[2] * grid.size[1] + at[1]) * grid.size[0] + at[0]; }

inline Point pointOf(const Grid& grid, std::size_t index) {
  const int row = static_cast<int>(index / grid.size[0]);
  return {static_cast<int>(index % grid.size[0]), row % lengthOf(grid, 1), row / lengthOf(grid, 1)};
}

inline Point clamped(const Grid& grid, Point at) {
  for (int axis = 0; axis < 3; ++axis) at[axis] = std::clamp(at[axis], 0, lengthOf(grid, axis) - 1);
  return at;
}

inline bool contains(const Grid& grid, Point at) { return clamped(grid, at) == at; }

inline Point moved(Point at, int axis, int steps) {
  at[axis] += steps;
  return at;
}

/// The image whose voxel at each index is `valueAt(index)`.
template <typename Function>
Voxels byIndex(const Grid& grid, Function valueAt) {
  Voxels voxels(grid.voxelCount());
  for (std::size_t index = 0; index < voxels.size(); ++index) voxels[index] = static_cast<float>(valueAt(index));
  return voxels;
}

template <typename Function>
Voxels byPoint(const Grid& grid, Function valueAt) {
  return byIndex(grid, [&](std::size_t index) { return valueAt(pointOf(grid, index)); });
}

/// Visits a box's points, also those beyond the image. A 2D grid's box is flat.
template <typename Function>
void forEachInBox(const Grid& grid, Point centre, Point reach, Function visit) {
  if (grid.dimension == 2) reach[2] = 0;
  for (int z = centre[2] - reach[2]; z <= centre[2] + reach[2]; ++z) {
    for (int y = centre[1] - reach[1]; y <= centre[1] + reach[1]; ++y) {
      for (int x = centre[0] - reach[0]; x <= centre[0] + reach[0]; ++x) visit(Point{x, y, z});
    }
  }
}

constexpr int connectivities[] = {4, 6, 8, 18, 26};

/// Visits a voxel, and those of its n neighbours that are in the image.
template <typename Function>
void forEachNear(const Grid& grid, Point centre, int n, Function visit) {
  const int mostAxes = n <= 6 ? 1 : n <= 18 ? 2 : 3;
  forEachInBox(grid, centre, {1, 1, n == 4 || n == 8 ? 0 : 1}, [&](Point at) {
    const int axes = (at[0] != centre[0]) + (at[1] != centre[1]) + (at[2] != centre[2]);
    if (axes <= mostAxes && contains(grid, at)) visit(at);
  });
}

/// Frame after frame, with each voxel's channels side by side.
Image imageFrom(const Grid& grid, const Voxels& voxels, VoxelType type, int channels = 1);

/// Values over the type's whole range; for float32, fractions of both signs.
Voxels randomVoxels(const Grid& grid, VoxelType type, unsigned seed);
/// Whole numbers from `low` to `high`.
Voxels randomLevels(const Grid& grid, int low, int high, unsigned seed);
/// `voxels` with about `share` of them replaced by NaN, infinities, huge values and both zeros.
Voxels withOddValues(Voxels voxels, double share, unsigned seed);
Voxels noiseMask(const Grid& grid, double density, unsigned seed);
Voxels inverted(const Voxels& mask);

struct NamedMask {
  std::string name;
  Voxels voxels;
};

/// Empty, full, a corner, blobs, a snake, a checkerboard, and noise of three densities.
std::vector<NamedMask> awkwardMasks(const Grid& grid);

}  // namespace voxql::test
