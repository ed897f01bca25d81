#include <bit>
#include <cmath>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

using Precise = std::vector<double>;

/// Replaces each voxel by `fold` of its window along each axis in turn. `reachAlong` takes the axis.
template <typename Reach, typename Fold>
Voxels plainSeparable(const Grid& grid, const Voxels& image, Reach reachAlong, Fold fold) {
  Precise values(image.begin(), image.end());
  for (int axis = 0; axis < grid.dimension; ++axis) {
    const Precise source = values;
    const int reach = reachAlong(axis);
    Precise window(2 * reach + 1);
    for (std::size_t index = 0; index < source.size(); ++index) {
      const Point at = pointOf(grid, index);
      for (int step = -reach; step <= reach; ++step) {
        window[step + reach] = source[indexOf(grid, clamped(grid, moved(at, axis, step)))];
      }
      values[index] = fold(window, axis);
    }
  }
  return {values.begin(), values.end()};
}

Voxels plainMean(const Grid& grid, const Voxels& image, int radius) {
  const auto mean = [](const Precise& window, int) {
    double sum = 0;
    for (const double value : window) sum += value;
    return sum / static_cast<double>(window.size());
  };
  return plainSeparable(
      grid, image, [&](int) { return radius; }, mean);
}

/// The least with a `sign` of 1, and the greatest with -1.
Voxels plainExtreme(const Grid& grid, const Voxels& image, int radius, double sign) {
  const auto extreme = [&](const Precise& window, int) {
    double best = window[0];
    for (const double value : window) {
      if (std::isnan(best) || sign * value < sign * best || (value == best && std::signbit(sign * value))) best = value;
    }
    return best;
  };
  return plainSeparable(
      grid, image, [&](int) { return radius; }, extreme);
}

Voxels plainGaussian(const Grid& grid, const Voxels& image, double sigma) {
  const auto reach = [&](int axis) { return static_cast<int>(std::lround(4 * sigma / grid.spacing[axis])); };
  std::array<Precise, 3> weights;
  for (int axis = 0; axis < grid.dimension; ++axis) {
    for (int step = -reach(axis); step <= reach(axis); ++step) {
      weights[axis].push_back(std::exp(-std::pow(step * grid.spacing[axis] / sigma, 2) / 2));
    }
  }
  return plainSeparable(grid, image, reach, [&](const Precise& window, int axis) {
    double sum = 0;
    double total = 0;
    for (std::size_t tap = 0; tap < window.size(); ++tap) {
      sum += weights[axis][tap] * window[tap];
      total += weights[axis][tap];
    }
    return sum / total;
  });
}

Voxels plainGradient(const Grid& grid, const Voxels& image) {
  return byPoint(grid, [&](Point at) {
    double squares = 0;
    for (int axis = 0; axis < grid.dimension; ++axis) {
      const auto beside = [&](int step) -> double {
        return image[indexOf(grid, clamped(grid, moved(at, axis, step)))];
      };
      squares += std::pow((beside(1) - beside(-1)) / (2 * grid.spacing[axis]), 2);
    }
    return std::sqrt(squares);
  });
}

void expectExtremes(Trial& trial, const Grid& grid, const Voxels& image, int radius) {
  trial.expect(fmt::format("minFilter(u, {})", radius), plainExtreme(grid, image, radius, 1));
  trial.expect(fmt::format("maxFilter(u, {})", radius), plainExtreme(grid, image, radius, -1));
}

}  // namespace

TEST_CASE("box filters, gaussian and gradient, for each type") {
  for (const Grid& grid : awkwardGrids()) {
    for (const VoxelType type : storedTypes) {
      const Voxels image = randomVoxels(grid, type, 11);
      const Tolerance rounding{1e-6 * std::max(std::ranges::max(image), -std::ranges::min(image)) + 1e-30};
      Trial trial(grid);
      trial.bind("u", image, type);
      for (const int radius : smallOnly() ? std::vector{1, 9} : std::vector{0, 1, 4, 9, 20}) {
        trial.expect(fmt::format("meanFilter(u, {})", radius), plainMean(grid, image, radius), rounding);
        expectExtremes(trial, grid, image, radius);
      }
      for (const double sigma : {0.01, 0.8, 3.5}) {
        trial.expect(fmt::format("gaussian(u, {})", sigma), plainGaussian(grid, image, sigma), rounding);
      }
      trial.expect("gradient(u)", plainGradient(grid, image), {0, 2e-7});
      trial.run();
    }
  }
}

TEST_CASE("long boxes, also longer than the image") {
  const std::vector grids = smallOnly()
                                ? std::vector{Grid::volume(2, 2, 20)}
                                : std::vector{Grid::plane(1300, 2), Grid::plane(2, 1301), Grid::volume(3, 2, 333)};
  for (const Grid& grid : grids) {
    // A slope under the noise, so that a window's ends decide its extremes.
    Voxels image = randomLevels(grid, 0, 9, 12);
    for (std::size_t index = 0; index < image.size(); ++index) image[index] += static_cast<float>(index);
    Trial trial(grid);
    trial.bind("u", image);
    for (const int radius : {31, 33, 129, 513, 4096}) {
      trial.expect(fmt::format("meanFilter(u, {})", radius), plainMean(grid, image, radius), {0, 1e-6});
      expectExtremes(trial, grid, image, radius);
    }
    trial.expect("gaussian(u, 1024)", plainGaussian(grid, image, 1024), {0, 1e-6});
    trial.run();
  }
}

TEST_CASE("a NaN, an infinity or a huge value reaches no further than its box") {
  const Grid grid = smallOnly() ? Grid::plane(50, 3) : Grid::plane(150, 90);
  for (const float odd : {notANumber, infinite, largestFloat}) {
    Voxels image = randomLevels(grid, 1, 100, 13);
    image[indexOf(grid, {25, lengthOf(grid, 1) / 3, 0})] = odd;
    Trial trial(grid);
    trial.bind("u", image);
    for (const int radius : {2, 11}) {
      trial.expect(fmt::format("meanFilter(u, {})", radius), plainMean(grid, image, radius), {0, 1e-6});
    }
    trial.expect("gaussian(u, 1)", plainGaussian(grid, image, 1), {0, 1e-6});
    trial.expect("gradient(u)", plainGradient(grid, image), {0, 2e-7});
    trial.run();
  }
}

TEST_CASE("minFilter and maxFilter pass over NaN, and tell the zeros apart") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels levels = randomLevels(grid, 0, 40, 14);
    const Voxels zeros = byIndex(grid, [&](std::size_t i) {
      return levels[i] > 1 ? notANumber : levels[i] > 0 ? 0.0F : -0.0F;
    });
    for (const Voxels& image : {zeros, withOddValues(levels, 0.1, 15)}) {
      Trial trial(grid);
      trial.bind("u", image);
      for (const int radius : {1, 10}) expectExtremes(trial, grid, image, radius);
      trial.run();
    }
  }
}

TEST_CASE("smoothing leaves a flat image exactly as it is") {
  const Grid grid = awkwardGrids().back();
  for (const float level : {7.0F, 0.1F, largestFloat}) {
    const Voxels flat(grid.voxelCount(), level);
    Trial trial(grid);
    trial.bind("u", flat);
    for (const char* smoothed : {"meanFilter(u, 1)", "meanFilter(u, 12)", "gaussian(u, 2)"})
      trial.expect(smoothed, flat);
    trial.run();
  }
}

TEST_CASE("filters give one NaN, whichever the device makes") {
  const Grid grid = Grid::plane(20, 2);
  Trial trial(grid);
  trial.bind("u", Voxels(grid.voxelCount(), notANumber));
  for (const char* filtered : {"median(u, 1)", "median(u, 2)", "maxFilter(u, 1)", "meanFilter(u, 9)", "gaussian(u, 1)",
                               "gradient(u)", "haar(u)", "ihaar(u)"}) {
    CHECK_MESSAGE(std::bit_cast<std::uint32_t>(trial.evaluate(filtered)[0]) == 0x7fc00000, std::string(filtered));
  }
}

}  // namespace voxql::test
