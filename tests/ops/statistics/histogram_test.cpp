#include <cmath>
#include <numeric>

#include "ops/statistics/plain_histogram.hpp"

namespace voxql::test {
namespace {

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

}  // namespace

TEST_CASE("histogram, also with more bins than local memory holds") {
  const int manyBins = smallOnly() ? 13'000 : 200'000;
  for (const Grid& grid : gridsOfAllSizes()) {
    for (const VoxelType type : storedTypes) {
      Voxels image = randomVoxels(grid, type, 74);
      if (type == VoxelType::float32) image = withOddValues(image, 0.05, 75);
      const Voxels mask = noiseMask(grid, 0.7, 76);
      std::vector<PlainBins> binnings{{0, 256, 256}, {-70.3, 91.7, 7}, {5, 5, 3}};
      if (!smallOnly() || type == VoxelType::int16) {
        binnings.insert(binnings.end(), {{0, 100, 1}, {9, 2, 4}, {-32768, 65536, 5000}, {-100, 40'000, manyBins}});
      }
      Trial trial(grid);
      trial.bind("u", image, type);
      trial.bindMask("a", mask);
      for (const PlainBins& binning : binnings) {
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
  for (const PlainBins binning : {PlainBins{0, 10, 100}, {0.1, 9.7, 32}, {0, 3, 30}}) {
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

}  // namespace voxql::test
