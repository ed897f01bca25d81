#include <cmath>
#include <numeric>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

struct Binning {
  double low, high;
  int bins;

  void count(float value, std::vector<double>& counts) const {
    if (value >= low && value < high)
      ++counts[std::min(static_cast<int>((value - low) / ((high - low) / bins)), bins - 1)];
  }
  std::string arguments() const { return fmt::format("{}, {}, {}", low, high, bins); }
};

std::vector<double> plainHistogram(const Voxels& image, const Voxels& mask, Binning binning) {
  std::vector<double> counts(binning.bins);
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (mask[index] != 0) binning.count(image[index], counts);
  }
  return counts;
}

Voxels plainOtsu(const Grid& grid, const Voxels& image, const Voxels& mask, int bins) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (mask[index] == 0) continue;
    low = std::min<double>(low, image[index]);
    high = std::max<double>(high, image[index]);
  }
  if (low >= high) return byIndex(grid, [](std::size_t) { return 0; });
  // ITK widens the range by a hundredth of a bin, to take in the greatest value.
  high += (high - low) / bins / 100;
  const std::vector<double> counts = plainHistogram(image, mask, {low, high, bins});
  int bestSplit = 1;
  double bestSpread = 0;
  for (int split = 1; split < bins; ++split) {
    std::array<double, 2> voxels{};
    std::array<double, 2> moments{};
    for (int bin = 0; bin < bins; ++bin) {
      voxels[bin < split ? 0 : 1] += counts[bin];
      moments[bin < split ? 0 : 1] += counts[bin] * bin;
    }
    const double spread = std::pow(moments[0] * voxels[1] - moments[1] * voxels[0], 2) / (voxels[0] * voxels[1]);
    if (spread > bestSpread) std::tie(bestSpread, bestSplit) = std::pair(spread, split);
  }
  const auto threshold = static_cast<float>(low + bestSplit * (high - low) / bins);
  return byIndex(grid, [&](std::size_t i) { return mask[i] != 0 && image[i] > threshold; });
}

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
                        Binning binning) {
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
  Binning binning;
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

TEST_CASE("histogram, also with more bins than local memory holds") {
  const int manyBins = smallOnly() ? 13'000 : 200'000;
  for (const Grid& grid : gridsOfAllSizes()) {
    for (const VoxelType type : storedTypes) {
      Voxels image = randomVoxels(grid, type, 74);
      if (type == VoxelType::float32) image = withOddValues(image, 0.05, 75);
      const Voxels mask = noiseMask(grid, 0.7, 76);
      std::vector<Binning> binnings{{0, 256, 256}, {-70.3, 91.7, 7}, {5, 5, 3}};
      if (!smallOnly() || type == VoxelType::int16) {
        binnings.insert(binnings.end(), {{0, 100, 1}, {9, 2, 4}, {-32768, 65536, 5000}, {-100, 40'000, manyBins}});
      }
      Trial trial(grid);
      trial.bind("u", image, type);
      trial.bindMask("a", mask);
      for (const Binning& binning : binnings) {
        trial.expectList(fmt::format("histogram(u, a, {})", binning.arguments()), plainHistogram(image, mask, binning));
      }
      trial.run();
    }
  }
}

TEST_CASE("histogram of a uniform image, of nothing, and of values on the bins' edges") {
  const Grid grid = gridsOfAllSizes().back();
  const Voxels all(grid.voxelCount(), 1);
  const Voxels tenths = byIndex(grid, [](std::size_t i) { return static_cast<double>(i % 101) / 10; });
  Trial trial(grid);
  trial.bind("flat", Voxels(all.size(), 2.5));
  trial.bind("tenths", tenths);
  trial.bindMask("all", all);
  trial.bindMask("none", inverted(all));
  trial.expectList("histogram(flat, all, 0, 4, 4)", {0, 0, static_cast<double>(all.size()), 0});
  trial.expectList("histogram(flat, none, 0, 4, 2)", {0, 0});
  for (const Binning binning : {Binning{0, 10, 100}, {0.1, 9.7, 32}, {0, 3, 30}}) {
    trial.expectList(fmt::format("histogram(tenths, all, {})", binning.arguments()),
                     plainHistogram(tenths, all, binning));
  }
  trial.expectList("histogram(tenths, all, min(tenths), max(tenths), 7)",
                   plainHistogram(tenths, all, {0, std::ranges::max(tenths), 7}));
  trial.run();
}

TEST_CASE("otsu") {
  for (const Grid& grid : gridsOfAllSizes()) {
    for (const VoxelType type : storedTypes) {
      const Voxels image = randomVoxels(grid, type, 77);
      Trial trial(grid);
      trial.bind("u", image, type);
      trial.bind("flat", Voxels(image.size(), 3), type);
      for (const auto& [name, density] : {std::pair{"none", 0.0}, {"some", 0.4}, {"all", 2.0}}) {
        const Voxels mask = noiseMask(grid, density, 78);
        trial.bindMask(name, mask);
        for (const int bins : smallOnly() ? std::vector{50} : std::vector{1, 2, 128, 700}) {
          trial.expect(fmt::format("otsu(u, {}, {})", name, bins), plainOtsu(grid, image, mask, bins));
        }
      }
      trial.expect("otsu(flat, all, 16)", Voxels(image.size(), 0));
      trial.run();
    }
  }
}

TEST_CASE("otsu takes ITK's side where two thresholds tie") {
  // The width of a ramp, the bins, and the first column that ITK's OtsuThresholdImageFilter keeps.
  for (const Point& ramp : {Point{30, 3, 20}, {29, 5, 17}, {3, 5, 2}, {33, 7, 14}, {9, 9, 5}, {15, 15, 7}}) {
    const Grid grid = Grid::plane(ramp[0], 3);
    Trial trial(grid);
    trial.bind("u", byPoint(grid, [](Point at) { return at[0]; }));
    trial.expect(fmt::format("otsu(u, tt, {})", ramp[1]), byPoint(grid, [&](Point at) { return at[0] >= ramp[2]; }));
    trial.run();
  }
}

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
