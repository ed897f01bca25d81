#include <cmath>
#include <numeric>

#include "ops/statistics/plain_histogram.hpp"

namespace voxql::test {
namespace {

double pearson(const std::vector<double>& a, const std::vector<double>& b) {
  const auto dot = [](const auto& left, const auto& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
  };
  const auto count = static_cast<double>(a.size());
  const double sumA = std::reduce(a.begin(), a.end());
  const double sumB = std::reduce(b.begin(), b.end());
  const double spreadA = count * dot(a, a) - sumA * sumA;
  const double spreadB = count * dot(b, b) - sumB * sumB;
  if (spreadA == 0 || spreadB == 0) return spreadA == spreadB ? 1 : 0;
  return (count * dot(a, b) - sumA * sumB) / std::sqrt(spreadA * spreadB);
}

Voxels plainCorrelation(const Grid& grid, double radius, const Voxels& image, const std::vector<double>& wanted,
                        PlainBins binning) {
  Point reach;
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = std::max(1, static_cast<int>(std::nearbyint(radius / grid.spacing[axis])));
  return byPoint(grid, [&](Point centre) {
    std::vector<double> counts(binning.bins);
    forEachInBox(grid, centre, reach, [&](Point at) {
      if (contains(grid, at)) binning.count(image[indexOf(grid, at)], counts);
    });
    return pearson(counts, wanted);
  });
}

struct CorrelationCase {
  double radius;
  PlainBins binning;
  double maskDensity = 0.3;
};

void checkCorrelations(const Grid& grid, const Voxels& image, VoxelType type,
                       const std::vector<CorrelationCase>& cases) {
  const Voxels target = randomLevels(grid, 0, 140, 71);
  Trial trial(grid);
  trial.bind("u", image, type);
  trial.bind("v", target, type);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto [radius, binning, density] = cases[index];
    const Voxels mask = noiseMask(grid, density, 72);
    trial.bindMask(fmt::format("a{}", index), mask);
    trial.expect(fmt::format("crossCorrelation({}, u, v, a{}, {})", radius, index, binning.arguments()),
                 plainCorrelation(grid, radius, image, plainHistogram(target, mask, binning), binning),
                 {1e-12, 1.2e-7});
  }
  trial.run();
}

/// Noise between stretches of air and of a level that some ranges leave out.
Voxels patchyImage(const Grid& grid) {
  const Voxels noise = randomLevels(grid, 0, 220, 73);
  return byPoint(grid, [&](Point at) {
    const int patch = (at[0] / 19 + at[1] / 14 + at[2] / 8) % 3;
    return patch == 0 ? 0 : patch == 1 ? noise[indexOf(grid, at)] : 255;
  });
}

}  // namespace

TEST_CASE("crossCorrelation, with flat regions and few or many bins") {
  std::vector<CorrelationCase> cases{
      {1, {0, 256, 8}}, {2.5, {0, 200, 100}}, {0, {1, 230.5, 2000}}, {1, {1, 200, 8}, 0}};
  if (!smallOnly()) cases.insert(cases.end(), {{1.5, {0, 256, 1}}, {1, {7, 7, 5}}, {3, {0, 256, 256}}});
  for (const Grid& grid : awkwardGrids()) checkCorrelations(grid, patchyImage(grid), VoxelType::int16, cases);
}

TEST_CASE("otsu and crossCorrelation drop the fraction of their bins, and histogram refuses it") {
  const Grid grid = awkwardGrids().back();
  Trial trial(grid);
  trial.bind("u", patchyImage(grid), VoxelType::int16);
  trial.expect("otsu(u, tt, 7.9)", trial.evaluate("otsu(u, tt, 7)"));
  trial.expect("u ~[1, 7.9] u", trial.evaluate("u ~[1, 7] u"));
  trial.run();
  CHECK(trial.failureOf("histogram(u, tt, 0, 1, 2.5)").find("whole number") != std::string::npos);
}

TEST_CASE("crossCorrelation, for each type") {
  const Grid grid = awkwardGrids().back();
  for (const VoxelType type : storedTypes) {
    const Voxels image = type == VoxelType::float32 ? withOddValues(patchyImage(grid), 0.05, 79) : patchyImage(grid);
    checkCorrelations(grid, image, type, {{1, {0, 256, 20}}});
  }
}

TEST_CASE("crossCorrelation across wide rows, with an island in the air") {
  if (smallOnly()) return;
  for (const Grid& grid :
       {Grid::plane(256, 50), Grid::plane(257, 50), Grid::plane(760, 50), Grid::volume(520, 20, 5)}) {
    const Voxels noise = randomLevels(grid, 0, 220, 80);
    const Voxels image = byPoint(grid, [&](Point at) {
      return std::abs(at[0] - 245) + 3 * std::abs(at[1] - 14) < 30 ? noise[indexOf(grid, at)] : 0;
    });
    checkCorrelations(grid, image, VoxelType::uint8, {{2, {0, 200, 17}}, {5, {1, 256, 40}}, {9, {0, 256, 64}}});
  }
}

TEST_CASE("crossCorrelation with large boxes") {
  if (smallOnly()) return;
  const Grid plane = Grid::plane(70, 40);
  checkCorrelations(plane, patchyImage(plane), VoxelType::uint8, {{9, {0, 256, 100}}, {45, {0, 256, 8}}});
  const Grid volume = Grid::volume(20, 14, 15);
  checkCorrelations(volume, patchyImage(volume), VoxelType::uint8, {{5, {0, 256, 100}}, {8, {0, 256, 2000}}});
}

}  // namespace voxql::test
