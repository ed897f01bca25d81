#include <cmath>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

bool sortsBefore(float a, float b) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
}

Voxels plainMedian(const Grid& grid, const Voxels& image, int radius) {
  Voxels box;
  return byPoint(grid, [&](Point centre) {
    box.clear();
    forEachInBox(grid, centre, {radius, radius, radius},
                 [&](Point at) { box.push_back(image[indexOf(grid, clamped(grid, at))]); });
    const auto middle = box.begin() + std::ssize(box) / 2;
    std::nth_element(box.begin(), middle, box.end(), sortsBefore);
    return *middle;
  });
}

void checkMedians(const Grid& grid, const Voxels& image, VoxelType type, std::initializer_list<int> radii) {
  Trial trial(grid);
  trial.bind("u", image, type);
  for (const int radius : radii) trial.expect(fmt::format("median(u, {})", radius), plainMedian(grid, image, radius));
  trial.run();
}

}  // namespace

TEST_CASE("median, for each type") {
  for (const Grid& grid : awkwardGrids()) {
    for (const VoxelType type : storedTypes) checkMedians(grid, randomVoxels(grid, type, 1), type, {0, 1, 2});
  }
}

TEST_CASE("median puts -0 below 0 and NaN last") {
  for (const Grid& grid : awkwardGrids()) {
    checkMedians(grid, withOddValues(randomLevels(grid, -1, 1, 2), 0.9, 3), VoxelType::float32, {1, 2});
    const Voxels holes = noiseMask(grid, 0.5, 4);
    const Voxels holed = byIndex(grid, [&](std::size_t i) { return holes[i] != 0 ? notANumber : -1.0F; });
    checkMedians(grid, holed, VoxelType::float32, {1});
  }
}

TEST_CASE("median with a box larger than the image") {
  const Grid plane = smallOnly() ? Grid::plane(3, 2) : Grid::plane(37, 9);
  checkMedians(plane, randomVoxels(plane, VoxelType::uint16, 5), VoxelType::uint16, {7, 16, 17, 50});
  const Grid volume = Grid::volume(2, 3, 2);
  checkMedians(volume, randomVoxels(volume, VoxelType::int16, 6), VoxelType::int16, {3, 17, 50});
}

// A min/max network that is right for all inputs of zeros and ones is right for all inputs.
TEST_CASE("the 9-value network, on all 512 inputs of zeros and ones") {
  // Two rows of patterns, as the network takes even and odd rows by different paths.
  const Grid grid = Grid::plane(3 * 512, 6);
  const Voxels patterns = byPoint(grid, [](Point at) { return at[0] / 3 >> (at[0] % 3 + 3 * (at[1] % 3)) & 1; });
  checkMedians(grid, patterns, VoxelType::uint8, {1});
}

TEST_CASE("the 27-value network, on random zeros and ones") {
  const Grid grid = smallOnly() ? Grid::volume(9, 19, 3) : Grid::volume(96, 70, 60);
  checkMedians(grid, noiseMask(grid, 0.5, 7), VoxelType::uint8, {1});
}

TEST_CASE("median of a model goes channel by channel") {
  const Grid grid = Grid::plane(35, 6);
  const std::array channels{randomLevels(grid, 0, 255, 8), randomLevels(grid, 0, 255, 9), randomLevels(grid, 0, 9, 10)};
  const auto interleaved = [&](int radius) {
    Voxels voxels(3 * grid.voxelCount());
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const Voxels filtered = plainMedian(grid, channels[channel], radius);
      for (std::size_t index = 0; index < filtered.size(); ++index) voxels[3 * index + channel] = filtered[index];
    }
    return voxels;
  };
  Trial trial(grid);
  trial.bindModel("m", interleaved(0), VoxelType::uint8);
  trial.expect("median(m, 1)", interleaved(1));
  trial.expect("green(median(m, 2))", plainMedian(grid, channels[1], 2));
  trial.run();
}

}  // namespace voxql::test
