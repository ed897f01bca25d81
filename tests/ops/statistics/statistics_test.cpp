#include <cmath>
#include <numeric>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

constexpr Tolerance sumRounding{1e-9, 1e-11};

Voxels valuesInside(const Voxels& image, const Voxels& mask) {
  Voxels values;
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (mask[index] != 0 && !std::isnan(image[index])) values.push_back(image[index]);
  }
  return values;
}

void expectMoments(Trial& trial, const std::string& arguments, const Voxels& values) {
  const auto count = static_cast<double>(values.size());
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double squares = 0;
  for (const float value : values) squares += std::pow(value - sum / count, 2);
  trial.expectNumber("sum" + arguments, sum, sumRounding);
  trial.expectNumber("avg" + arguments, sum / count, sumRounding);
  trial.expectNumber("std" + arguments, std::sqrt(squares / count), sumRounding);
}

Voxels plainPercentiles(const Grid& grid, const Voxels& image, const Voxels& mask, float share) {
  Voxels sorted = valuesInside(image, mask);
  std::ranges::sort(sorted);
  return byIndex(grid, [&](std::size_t index) {
    if (mask[index] == 0 || std::isnan(image[index])) return -1.0F;
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), image[index]);
    const auto below = static_cast<float>(first - sorted.begin());
    return (below + share * static_cast<float>(end - first)) / static_cast<float>(sorted.size());
  });
}

void checkPercentiles(const Grid& grid, const Voxels& image, VoxelType type) {
  struct Case {
    const char* mask;
    double density, share;
  };
  Trial trial(grid);
  trial.bind("u", image, type);
  for (const auto [name, density, share] :
       {Case{"some", 0.4, 0.3}, {"none", 0, 0.5}, {"all", 2, 0}, {"few", 0.01, 1}}) {
    const Voxels mask = noiseMask(grid, density, 81);
    trial.bindMask(name, mask);
    trial.expect(fmt::format("percentiles(u, {}, {})", name, share),
                 plainPercentiles(grid, image, mask, static_cast<float>(share)));
    if (smallOnly()) break;
  }
  trial.run();
}

}  // namespace

TEST_CASE("volume and physicalVolume") {
  for (const Grid& grid : gridsOfAllSizes()) {
    const double voxelSize = grid.spacing[0] * grid.spacing[1] * (grid.dimension == 3 ? grid.spacing[2] : 1);
    Trial trial(grid);
    for (const auto& [name, mask] : awkwardMasks(grid)) {
      const auto count = static_cast<double>(std::ranges::count(mask, 1.0F));
      trial.bindMask(name, mask);
      trial.expectNumber(fmt::format("volume({})", name), count);
      trial.expectNumber(fmt::format("volume(!{})", name), static_cast<double>(mask.size()) - count);
      trial.expectNumber(fmt::format("physicalVolume({})", name), count * voxelSize, sumRounding);
    }
    trial.run();
  }
}

TEST_CASE("sum, avg, std, min and max, for each type") {
  for (const Grid& grid : gridsOfAllSizes()) {
    for (const VoxelType type : storedTypes) {
      const Voxels image = randomVoxels(grid, type, 82);
      Trial trial(grid);
      trial.bind("u", image, type);
      for (const auto& [name, density] : {std::pair{"none", 0.0}, {"some", 0.4}, {"all", 2.0}}) {
        const Voxels mask = noiseMask(grid, density, 83);
        trial.bindMask(name, mask);
        expectMoments(trial, fmt::format("(u, {})", name), valuesInside(image, mask));
      }
      trial.expectNumber("min(u)", std::ranges::min(image));
      trial.expectNumber("max(u)", std::ranges::max(image));
      trial.run();
    }
  }
}

TEST_CASE("statistics pass over NaN outside their mask, and keep a small spread around a large mean") {
  const Grid grid = gridsOfAllSizes().back();
  const Voxels mask = noiseMask(grid, 0.5, 84);
  const Voxels levels = randomLevels(grid, -16'000'003, -16'000'000, 85);
  const Voxels image = byIndex(grid, [&](std::size_t i) { return mask[i] != 0 ? levels[i] : notANumber; });
  Trial trial(grid);
  trial.bind("u", image);
  trial.bindMask("a", mask);
  expectMoments(trial, "(u, a)", valuesInside(image, mask));
  trial.expectNumber("max(u)", -16'000'000);
  trial.run();
  trial.expectNumber("min(u)", -16'000'003);
  trial.run();
}

TEST_CASE("sums give the infinities and NaN that IEEE addition does") {
  const Grid grid = awkwardGrids().back();
  for (const auto& [first, last] :
       {std::pair{infinite, infinite}, {-infinite, largestFloat}, {infinite, -infinite}, {1.0F, notANumber}}) {
    Voxels image = randomVoxels(grid, VoxelType::float32, 90);
    image.front() = first;
    image.back() = last;
    Trial trial(grid);
    trial.bind("u", image);
    trial.bindMask("a", Voxels(image.size(), 1));
    trial.expectNumber("sum(u, a)", first + last);
    trial.expectNumber("avg(u, a)", first + last);
    trial.expectNumber("std(u, a)", notANumber);
    trial.run();
  }
}

TEST_CASE("percentiles, for each type and with ties, both zeros and NaN") {
  for (const Grid& grid : gridsOfAllSizes()) {
    for (const VoxelType type : storedTypes) checkPercentiles(grid, randomVoxels(grid, type, 86), type);
    checkPercentiles(grid, randomLevels(grid, -3, 3, 87), VoxelType::float32);
    checkPercentiles(grid, withOddValues(randomLevels(grid, -3, 3, 88), 0.4, 89), VoxelType::float32);
  }
}

TEST_CASE("percentiles of floats that differ only in their last bits, and of floats with any exponent") {
  for (const Grid& grid : gridsOfAllSizes()) {
    const Voxels steps = randomLevels(grid, -2000, 2000, 91), powers = randomLevels(grid, -120, 110, 92);
    checkPercentiles(grid, byIndex(grid, [&](std::size_t i) { return 1 + steps[i] * 0x1p-23F; }), VoxelType::float32);
    checkPercentiles(grid, byIndex(grid, [&](std::size_t i) { return steps[i] * std::exp2(powers[i]); }),
                     VoxelType::float32);
  }
}

}  // namespace voxql::test
