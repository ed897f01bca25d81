#include "scenes.hpp"

#include <cmath>
#include <cstdlib>
#include <random>

#include "core/voxel_types.hpp"

namespace voxql::test {

bool smallOnly() { return std::getenv("VOXQL_TEST_SMALL") != nullptr; }

Grid spaced(Grid grid, const std::array<double, 3>& spacing) {
  grid.spacing = spacing;
  return grid;
}

std::vector<Grid> awkwardGrids() {
  if (smallOnly()) return {spaced(Grid::plane(35, 11), {0.7, 1.3, 1}), spaced(Grid::volume(33, 3, 4), {1, 0.5, 2})};
  return {Grid::plane(1, 1),
          spaced(Grid::plane(1, 45), {2, 0.5, 1}),
          Grid::plane(37, 1),
          Grid::plane(32, 18),
          spaced(Grid::plane(33, 17), {0.5, 2, 1}),
          spaced(Grid::plane(71, 43), {0.7, 1.3, 1}),
          Grid::plane(300, 7),
          Grid::volume(5, 4, 3),
          spaced(Grid::volume(33, 10, 9), {1, 1, 2.5}),
          Grid::volume(64, 6, 4),
          spaced(Grid::volume(23, 11, 12), {0.9, 0.43, 1.7}),
          spaced(Grid::volume(270, 3, 2), {0.25, 1, 3}),
          Grid::volume(2, 35, 38)};
}

std::vector<Grid> gridsOfAllSizes() {
  std::vector<Grid> grids = awkwardGrids();
  if (!smallOnly()) grids.insert(grids.end(), {Grid::plane(531, 290), Grid::volume(100, 45, 37)});
  return grids;
}

std::vector<Grid> longGrids() {
  if (smallOnly()) return {};
  return {Grid::plane(70'001, 3), spaced(Grid::plane(3, 66'000), {1, 0.5, 1}), Grid::volume(2, 2, 65'600)};
}

Image imageFrom(const Grid& grid, const Voxels& voxels, VoxelType type, int channels) {
  Image image = Image::series(voxels.size() / grid.voxelCount() / channels, grid, type, channels);
  withVoxelType(type, [&]<typename T>(T) {
    std::ranges::transform(voxels, image.voxels<T>().begin(), [](float value) { return static_cast<T>(value); });
  });
  return image;
}

Voxels randomLevels(const Grid& grid, int low, int high, unsigned seed) {
  std::mt19937 random(seed);
  return byIndex(grid, [&](std::size_t) { return low + static_cast<int>(random() % (high - low + 1)); });
}

Voxels randomVoxels(const Grid& grid, VoxelType type, unsigned seed) {
  if (type == VoxelType::uint8) return randomLevels(grid, 0, 255, seed);
  if (type == VoxelType::int16) return randomLevels(grid, -32768, 32767, seed);
  if (type == VoxelType::uint16) return randomLevels(grid, 0, 65535, seed);
  Voxels voxels = randomLevels(grid, -5'000'000, 5'000'000, seed);
  for (float& value : voxels) value /= 49'999;
  return voxels;
}

Voxels withOddValues(Voxels voxels, double share, unsigned seed) {
  constexpr float odd[] = {notANumber, infinite, -infinite, largestFloat, -1e30F, 0.0F, -0.0F};
  std::mt19937 random(seed);
  for (float& value : voxels) {
    if (static_cast<double>(random()) < share * std::mt19937::max()) value = odd[random() % std::size(odd)];
  }
  return voxels;
}

Voxels noiseMask(const Grid& grid, double density, unsigned seed) {
  std::mt19937 random(seed);
  return byIndex(grid, [&](std::size_t) { return static_cast<double>(random()) < density * std::mt19937::max(); });
}

Voxels inverted(const Voxels& mask) {
  Voxels other = mask;
  for (float& value : other) value = 1 - value;
  return other;
}

std::vector<NamedMask> awkwardMasks(const Grid& grid) {
  const auto blobs = [](Point at) { return std::sin(at[0] * 0.23) + std::cos(at[1] * 0.31 + at[2] * 0.4) > 0.4; };
  // Every other column, joined at alternate ends, so that labels must travel up and down all the way.
  const auto snake = [&](Point at) {
    const bool turn = at[1] == (at[0] % 4 == 1 ? lengthOf(grid, 1) - 1 : 0);
    return at[2] % 2 == 0 ? at[0] % 2 == 0 || turn : at[0] == 0 && at[1] == 0;
  };
  std::vector<NamedMask> masks{{"empty", Voxels(grid.voxelCount(), 0)},
                               {"full", Voxels(grid.voxelCount(), 1)},
                               {"snake", byPoint(grid, snake)},
                               {"noise", noiseMask(grid, grid.dimension == 2 ? 0.41 : 0.1, 1)}};
  if (smallOnly()) return masks;
  masks.insert(masks.end(),
               {{"corner", byIndex(grid, [&](std::size_t index) { return index + 1 == grid.voxelCount(); })},
                {"blobs", byPoint(grid, blobs)},
                {"checker", byPoint(grid, [](Point at) { return (at[0] + at[1] + at[2]) % 2; })},
                {"sparse", noiseMask(grid, 0.01, 2)},
                {"dense", noiseMask(grid, 0.97, 3)}});
  return masks;
}

}  // namespace voxql::test
