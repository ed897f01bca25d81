#include <cmath>

#include "ops/trial.hpp"
#include "support/text.hpp"

namespace voxql::test {

TEST_CASE("a list of number images is summed in double precision, and its extremes ignore NaN") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels u = randomVoxels(grid, VoxelType::int16, 1), v = randomVoxels(grid, VoxelType::uint8, 2);
    const Voxels w = withOddValues(randomVoxels(grid, VoxelType::float32, 3), 0.2, 4);
    Trial trial(grid);
    trial.bind("u", u, VoxelType::int16);
    trial.bind("v", v, VoxelType::uint8);
    trial.bind("w", w);
    const auto total = [&](std::size_t i) { return static_cast<double>(w[i]) + u[i] + v[i]; };
    trial.expect("sum([w, u, v])", byIndex(grid, total));
    trial.expect("avg([w, u, v])", byIndex(grid, [&](std::size_t i) { return total(i) / 3; }));
    trial.expect("min([w, u])", byIndex(grid, [&](std::size_t i) { return std::fmin(w[i], u[i]); }), {1e-40});
    trial.expect("max([u, w])", byIndex(grid, [&](std::size_t i) { return std::fmax(w[i], u[i]); }), {1e-40});
    trial.expect("max([w])", w);
    trial.expect("sum([constant(1e9), v, constant(-1e9)])", v);
    trial.run();
  }
}

TEST_CASE("masks are united, intersected and painted, with later ones on top") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels a = noiseMask(grid, 0.5, 1), b = noiseMask(grid, 0.4, 2), none(grid.voxelCount());
    Trial trial(grid);
    trial.bindMask("a", a);
    trial.bindMask("b", b);
    trial.expect("union([a, b])", byIndex(grid, [&](std::size_t i) { return std::max(a[i], b[i]); }));
    trial.expect("intersection([a, b])", byIndex(grid, [&](std::size_t i) { return a[i] * b[i]; }));
    trial.expect("paint([a, b], [1.5, -2])", byIndex(grid, [&](std::size_t i) { return b[i] > 0 ? -2 : 1.5 * a[i]; }));
    trial.expect("union([])", none);
    trial.expect("paint([], [])", none);
    trial.expectNumber("volume(intersection(filter r in [a] do false))", static_cast<double>(grid.voxelCount()));
    trial.run();
  }
}

TEST_CASE("a list of no images, and two lists of unequal lengths, are refused in the operator's name") {
  Trial trial(Grid::plane(3, 2));
  trial.bind("u", {1, 2, 3, 4, 5, 6});
  for (const std::string name : {"sum", "avg", "min", "max"}) {
    checkHolds(trial.failureOf("max(" + name + "(filter v in [u] do max(v) > 6))"), name + ": the list is empty");
  }
  checkHolds(trial.failureOf("max(paint([tt], [1, 2]))"), "paint: the lists must have one length, but have 1 and 2");
  checkHolds(trial.failureOf("max(paint([], [1]))"), "paint: the lists must have one length, but have 0 and 1");
  for (const char* masks : {"[][0]", "[[][0]]"}) {
    checkHolds(trial.failureOf(fmt::format("volume(union({}))", masks)), "the list is empty");
  }
  checkHolds(trial.failureOf("max(labels([tt], []))"), "labels: the lists must have one length, but have 1 and 0");
}

}  // namespace voxql::test
