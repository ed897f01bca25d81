#include <cmath>
#include <functional>
#include <numeric>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

double plainQuantile(std::vector<double> values, double q) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return notANumber;
  std::ranges::sort(values);
  const double place = q * static_cast<double>(values.size() - 1), share = place - std::floor(place);
  const double low = values[static_cast<std::size_t>(place)] + 0.0,
               high = values[static_cast<std::size_t>(std::ceil(place))];
  if (share == 0 || low == high) return low;
  return std::isinf(low) ? low + high : low + (high - low) * share;
}

double plainDiameter(const Grid& grid, const std::vector<std::size_t>& voxels) {
  double greatest = voxels.empty() ? notANumber : 0;
  for (const std::size_t one : voxels) {
    for (const std::size_t other : voxels) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis)
        square += std::pow((pointOf(grid, one)[axis] - pointOf(grid, other)[axis]) * grid.spacing[axis], 2);
      greatest = std::max(greatest, square);
    }
  }
  return std::sqrt(greatest);
}

std::vector<std::size_t> voxelsWhere(const Grid& grid, const std::function<bool(std::size_t)>& holds) {
  std::vector<std::size_t> voxels(grid.voxelCount());
  std::iota(voxels.begin(), voxels.end(), 0);
  std::erase_if(voxels, std::not_fn(holds));
  return voxels;
}

std::vector<double> valuesAt(const Voxels& image, const std::vector<std::size_t>& voxels) {
  std::vector<double> values(voxels.size());
  std::ranges::transform(voxels, values.begin(), [&image](std::size_t voxel) { return image[voxel]; });
  return values;
}

/// Labels 1 to 4 have many voxels, and 1000 to 1020 few.
Voxels unevenLabels(const Grid& grid) {
  const Voxels draws = randomLevels(grid, 0, 400, 5);
  return byIndex(grid, [&](std::size_t i) { return draws[i] <= 20 ? 1000 + draws[i] : std::floor(draws[i] / 100); });
}

}  // namespace

TEST_CASE("min, max and quantiles in a mask are those of its sorted values") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels floats = withOddValues(randomVoxels(grid, VoxelType::float32, 1), 0.2, 2),
                 whole = randomVoxels(grid, VoxelType::int16, 3);
    for (const double density : {0.0, 0.02, 0.7}) {
      const Voxels mask = noiseMask(grid, density, 4);
      const std::vector<std::size_t> inside = voxelsWhere(grid, [&](std::size_t i) { return mask[i] != 0; });
      Trial trial(grid);
      trial.bind("u", floats);
      trial.bind("v", whole, VoxelType::int16);
      trial.bindMask("a", mask);
      trial.expect("u", floats);
      trial.expect("a", mask);
      trial.expectNumber("min(u, a)", plainQuantile(valuesAt(floats, inside), 0));
      trial.expectNumber("max(u, a)", plainQuantile(valuesAt(floats, inside), 1));
      trial.expectNumber("median(v, a)", plainQuantile(valuesAt(whole, inside), 0.5));
      for (const double q : {0.0, 0.03, 0.5, 0.9, 1.0}) {
        trial.expectNumber(fmt::format("quantile(u, a, {})", q), plainQuantile(valuesAt(floats, inside), q));
      }
      trial.run();
    }
  }
  Trial trial(Grid::plane(2, 2));
  trial.bindMask("a", {0, 1, 1, 0});
  CHECK(trial.failureOf("quantile(x, a, 95)").find("`q` must be from 0 to 1, but is 95") != std::string::npos);
}

TEST_CASE("a diameter is the greatest distance of all pairs") {
  for (const Grid& grid : awkwardGrids()) {
    for (const NamedMask& mask : awkwardMasks(grid)) {
      const std::vector<std::size_t> inside = voxelsWhere(grid, [&](std::size_t i) { return mask.voxels[i] != 0; });
      if (inside.size() > 1500) continue;
      CAPTURE(mask.name);
      Trial trial(grid);
      trial.bindMask("a", mask.voxels);
      trial.expectNumber("diameter(a)", plainDiameter(grid, inside));
      trial.run();
    }
  }
}

TEST_CASE("a centroid is the mean place in LPS space") {
  Grid grid = spaced(Grid::volume(35, 4, 3), {0.5, 2, 3});
  grid.origin = {10, -20, 7};
  grid.direction = {0, 1, 0, -1, 0, 0, 0, 0, 1};
  Trial trial(grid);
  trial.bindMask("a", byPoint(grid, [](Point at) { return at == Point{33, 1, 2} || at == Point{1, 2, 2}; }));
  trial.expectList("centroid(a)", {10 + 1.5 * 2, -20 - 17 * 0.5, 7 + 2 * 3});
  trial.expectNumber("centroid(a & !a)[2]", notANumber);
  trial.run();
}

TEST_CASE("regions that are measured together each get their own values, inside them and outside") {
  const std::vector<double> keys{2, 0, 1003, 1, 1003, 7, 1011, -1, 3};
  for (const Grid& grid : awkwardGrids()) {
    const Voxels labels = unevenLabels(grid), odd = withOddValues(randomVoxels(grid, VoxelType::float32, 6), 0.1, 7);
    const Voxels whole = randomVoxels(grid, VoxelType::int16, 8),
                 eighths = byIndex(grid, [&](std::size_t i) { return whole[i] / 8; });
    Trial trial(grid);
    trial.bind("map", labels);
    trial.bind("odd", odd);
    trial.bind("whole", whole, VoxelType::int16);
    trial.bind("eighths", eighths);
    for (const bool inside : {true, false}) {
      const auto expect = [&](const std::string& body,
                              const std::function<double(const std::vector<std::size_t>&)>& plain) {
        std::vector<double> values(keys.size());
        std::ranges::transform(keys, values.begin(), [&](double key) {
          return plain(voxelsWhere(grid, [&](std::size_t i) { return (labels[i] == key) == inside; }));
        });
        trial.expectList(fmt::format("for k in [2, 0, 1003, 1, 1003, 7, 1011, -1, 3] do let r = labels(map) {} k in {}",
                                     inside ? "==" : "!=", body),
                         values);
      };
      const auto sumOf = [](const Voxels& image, const auto& voxels) {
        return std::accumulate(voxels.begin(), voxels.end(), 0.0,
                               [&](double sum, std::size_t i) { return sum + image[i]; });
      };
      const auto countOf = [](const auto& voxels) { return static_cast<double>(voxels.size()); };
      expect("volume(r)", countOf);
      expect("sum(eighths, r)", [&](const auto& voxels) { return sumOf(eighths, voxels); });
      expect("avg(whole, r)", [&](const auto& voxels) { return sumOf(whole, voxels) / countOf(voxels); });
      expect("std(eighths, r) * 8", [&](const auto& voxels) {
        const Voxels::size_type count = voxels.size();
        long double squares = 0;
        for (const std::size_t i : voxels) squares += static_cast<long double>(whole[i]) * whole[i];
        const long double sum = sumOf(whole, voxels);
        return std::sqrt(static_cast<double>((squares * count - sum * sum) / count / count));
      });
      expect("min(odd, r)", [&](const auto& voxels) { return plainQuantile(valuesAt(odd, voxels), 0); });
      expect("max(whole, r)", [&](const auto& voxels) { return plainQuantile(valuesAt(whole, voxels), 1); });
      expect("quantile(odd, r, 0.3)", [&](const auto& voxels) { return plainQuantile(valuesAt(odd, voxels), 0.3); });
      if (inside && grid.voxelCount() < 4000)
        expect("diameter(r)", [&](const auto& voxels) { return plainDiameter(grid, voxels); });
    }
    trial.run();
  }
}

TEST_CASE("a region's window gives what the whole grid does, at its edges too") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels labels = byPoint(
        grid, [&](Point at) { return at[0] % 31 < 2 && at[1] % 7 < 2 ? 1 + at[0] / 31 % 3 + 3 * (at[1] / 7 % 2) : 0; });
    const Voxels whole = randomVoxels(grid, VoxelType::uint8, 9);
    std::vector<double> sums(6), outsides(6, static_cast<double>(grid.voxelCount()));
    for (std::size_t i = 0; i < labels.size(); ++i) {
      std::array<bool, 7> isNear{};
      forEachInBox(grid, pointOf(grid, i), {1, 1, 1}, [&](Point at) {
        isNear.at(static_cast<std::size_t>(labels[indexOf(grid, clamped(grid, at))])) = true;
      });
      for (std::size_t k = 0; k < 6; ++k) {
        sums[k] += isNear[k + 1] ? whole[i] : 0;
        outsides[k] -= isNear[k + 1] ? 1 : 0;
      }
    }
    Trial trial(grid);
    trial.bind("map", labels);
    trial.bind("u", whole, VoxelType::uint8);
    trial.expectList("for k in range(1, 7) do sum(u, near(labels(map) == k))", sums);
    trial.expectList("for k in range(1, 7) do volume(!near(labels(map) == k))", outsides);
    trial.run();
  }
}

}  // namespace voxql::test
