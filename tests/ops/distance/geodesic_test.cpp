#include <cmath>
#include <queue>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

constexpr double noPath = 1.8446743e19F;

struct ShortestPaths {
  Voxels lengths, labels;
};

/// Dijkstra's method. Steps are rounded to 2^-36 mm, so that their sums are exact and ties are ties.
ShortestPaths shortestPaths(const Grid& grid, const Voxels& seeds, const Voxels& via) {
  using Reach = std::pair<double, float>;
  std::vector<Reach> best(seeds.size(), {noPath, 0});
  std::priority_queue<std::pair<Reach, std::size_t>, std::vector<std::pair<Reach, std::size_t>>, std::greater<>>
      waiting;
  const auto offer = [&](std::size_t index, Reach reach) {
    if (reach < best[index]) waiting.emplace(best[index] = reach, index);
  };
  for (std::size_t index = 0; index < seeds.size(); ++index) {
    if (seeds[index] != 0) offer(index, {0, seeds[index]});
  }
  while (!waiting.empty()) {
    const Reach reach = waiting.top().first;
    const Point from = pointOf(grid, waiting.top().second);
    waiting.pop();
    forEachNear(grid, from, 26, [&](Point to) {
      const auto along = [&](int axis) { return (to[axis] - from[axis]) * grid.spacing[axis]; };
      const double step = std::round(std::hypot(along(0), along(1), along(2)) * 0x1p36) / 0x1p36;
      if (via[indexOf(grid, to)] != 0) offer(indexOf(grid, to), {reach.first + step, reach.second});
    });
  }
  return {byIndex(grid, [&](std::size_t i) { return best[i].first; }),
          byIndex(grid, [&](std::size_t i) { return best[i].second; })};
}

void checkPaths(const Grid& grid, const Voxels& seeds, const std::vector<NamedMask>& masks, double tolerance = 2e-7) {
  Trial trial(grid);
  trial.bind("seeds", seeds);
  for (const auto& [name, via] : masks) {
    const ShortestPaths paths = shortestPaths(grid, seeds, via);
    trial.bindMask(name, via);
    trial.expect(fmt::format("geodesic(seeds > 0, {})", name), paths.lengths, {0, tolerance});
    trial.expect(fmt::format("zones(labels(seeds), {})", name), paths.labels);
  }
  trial.run();
}

Voxels firstVoxel(const Grid& grid) {
  return byIndex(grid, [](std::size_t i) { return i == 0; });
}

/// One path, a voxel wide, wound inwards from the first voxel of a square.
Voxels spiralOn(const Grid& grid) {
  Voxels path = firstVoxel(grid);
  Point at{};
  for (int leg = 0, steps = lengthOf(grid, 0) - 1; steps > 0; steps -= leg >= 2 && leg % 2 == 0 ? 2 : 0, ++leg) {
    for (int step = 0; step < steps; ++step) {
      at = moved(at, leg % 2, leg % 4 < 2 ? 1 : -1);
      path[indexOf(grid, at)] = 1;
    }
  }
  return path;
}

}  // namespace

TEST_CASE("geodesic and zones") {
  for (Grid grid : awkwardGrids()) {
    // Whether 13 steps of 0.7 tie with 7 of 1.3 is a matter of rounding. Ties of exact spacings stay.
    if (std::fmod(grid.spacing[0], 0.25) != 0) grid.spacing[0] += 0.000'317;
    const Voxels some = noiseMask(grid, 0.01, 81), names = randomLevels(grid, 1, 5, 82);
    checkPaths(grid, byIndex(grid, [&](std::size_t i) { return some[i] * names[i]; }),
               smallOnly() ? std::vector<NamedMask>{{"half", noiseMask(grid, 0.5, 83)}} : awkwardMasks(grid));
    if (!smallOnly()) checkPaths(grid, firstVoxel(grid), awkwardMasks(grid));
  }
}

TEST_CASE("geodesic and zones from a seed in a tile's corner, outside the mask") {
  if (smallOnly()) return;
  for (const Grid& grid : {Grid::plane(40, 40), Grid::volume(40, 9, 9)}) {
    const Point seed = grid.dimension == 2 ? Point{31, 31, 0} : Point{31, 7, 7};
    const Voxels beyond = byPoint(
        grid, [&](Point at) { return at[0] > seed[0] && at[1] > seed[1] && (grid.dimension == 2 || at[2] > seed[2]); });
    checkPaths(grid, byPoint(grid, [&](Point at) { return at == seed; }), {{"beyond", beyond}});
  }
}

TEST_CASE("geodesic along a spiral, and along an axis of more than 65,535 voxels") {
  if (smallOnly()) return;
  const Grid square = spaced(Grid::plane(201, 201), {0.7, 1.3, 1});
  const Voxels spiral = spiralOn(square);
  REQUIRE(shortestPaths(square, firstVoxel(square), spiral).lengths[indexOf(square, {100, 100, 0})] > 19'000);
  checkPaths(square, firstVoxel(square), {{"spiral", spiral}});
  const Grid line = Grid::plane(66'000, 1);
  Trial trial(line);
  trial.bindMask("ends", byIndex(line, [](std::size_t i) { return i % 6000 == 0; }));
  trial.expect("geodesic(ends, tt)", byIndex(line, [](std::size_t i) {
                 return i < 60'000 ? std::min(i % 6000, 6000 - i % 6000) : i - 60'000;
               }));
  trial.run();
}

TEST_CASE("a long search moves the progress, and can be cancelled") {
  if (smallOnly()) return;
  RunOptions options;
  Image first(Grid::plane(40'000, 1), VoxelType::uint8);
  std::ranges::fill(first.voxels<std::uint8_t>(), 0);
  first.voxels<std::uint8_t>()[0] = 1;
  options.images["m"] = first;
  Progress last;
  options.progress = [&last](const Progress& progress) {
    last = progress;
    return progress.done < 60;
  };
  CHECK_THROWS_AS(sharedSession().run(R"(print "n" max(geodesic(intensity(m) > 0, tt)))", options), Cancelled);
  CHECK(last.done == 60);
  CHECK(last.total > 100);
}

TEST_CASE("geodesic keeps its accuracy up to the limit on uneven spacing") {
  if (smallOnly()) return;
  const Grid grid = spaced(Grid::plane(35, 3), {0.000'011, 1.03, 1});
  checkPaths(grid, firstVoxel(grid), {{"full", Voxels(grid.voxelCount(), 1)}}, 1e-4);
  Trial trial(spaced(grid, {0.000'009, 1, 1}));
  trial.bindMask("a", firstVoxel(grid));
  const std::string message = trial.failureOf("max(geodesic(a, tt))");
  CHECK(message.starts_with("geodesic: "));
  CHECK(message.ends_with("limit of 100000"));
}

TEST_CASE("zones keeps large labels apart, and gives a tie to the least") {
  const Grid grid = Grid::plane(7, 1);
  Trial trial(grid);
  trial.bindMask("a", firstVoxel(grid));
  trial.expect("zones(labels([a, x == 6], [4294967295, 4294967294]), tt) == 4294967294", {0, 0, 0, 1, 1, 1, 1});
  trial.run();
}

}  // namespace voxql::test
