#include <cmath>

#include "ops/trial.hpp"
#include "support/text.hpp"

namespace voxql::test {
namespace {

using Place = std::array<double, 3>;

Place placeOfIndex(const Grid& grid, const Place& index) {
  Place place = grid.origin;
  for (int cell = 0; cell < 9; ++cell)
    place[cell / 3] += grid.direction[cell] * grid.spacing[cell % 3] * index[cell % 3];
  return place;
}

/// For axes at right angles.
Place indexOfPlace(const Grid& grid, const Place& place) {
  Place index{};
  for (int cell = 0; cell < 9; ++cell) {
    index[cell % 3] += grid.direction[cell] * (place[cell / 3] - grid.origin[cell / 3]) / grid.spacing[cell % 3];
  }
  return index;
}

/// Turned about z and about x, with its middle at `centre`.
Grid tiltedAbout(Grid grid, const Place& centre, double turn, double tilt) {
  const double c = std::cos(turn), s = std::sin(turn), k = std::cos(tilt), t = std::sin(tilt);
  grid.direction = {c, -s * k, s * t, s, c * k, -c * t, 0, t, k};
  const auto half = [&](int axis) { return (1.0 - lengthOf(grid, axis)) / 2; };
  grid.origin = centre;
  grid.origin = placeOfIndex(grid, {half(0), half(1), half(2)});
  return grid;
}

Voxels plainResample(const Grid& from, const Voxels& voxels, const Grid& to, bool isLinear) {
  return byPoint(to, [&](Point at) {
    const Place index = indexOfPlace(from, placeOfIndex(to, {1.0 * at[0], 1.0 * at[1], 1.0 * at[2]}));
    Point nearest;
    for (int axis = 0; axis < 3; ++axis) nearest[axis] = static_cast<int>(std::floor(index[axis] + 0.501));
    if (!contains(from, nearest)) return 0.0;
    if (!isLinear) return static_cast<double>(voxels[indexOf(from, nearest)]);
    double value = 0;
    for (int corner = 0; corner < 8; ++corner) {
      Point neighbour;
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        neighbour[axis] = static_cast<int>(std::floor(index[axis])) + (corner >> axis & 1);
        weight *= 1 - std::abs(index[axis] - neighbour[axis]);
      }
      value += weight * voxels[indexOf(from, clamped(from, neighbour))];
    }
    return value;
  });
}

void checkResampling(const Grid& from, const Grid& to, VoxelType type) {
  const Voxels u = randomLevels(from, type == VoxelType::int16 ? -255 : 0, 255, 1);
  Trial trial(to);
  trial.bindImage("like", imageFrom(to, Voxels(to.voxelCount()), VoxelType::uint8));
  trial.bindImage("m", imageFrom(from, u, type));
  const Voxels linear = plainResample(from, u, to, true), nearest = plainResample(from, u, to, false);
  REQUIRE(std::ranges::any_of(linear, [](float value) { return value != 0; }));
  // A step from one voxel to the next is rounded to 2^-32 of a voxel.
  const Tolerance rounding{1e-3 + 255 * 0x1p-33 * static_cast<double>(std::ranges::max(to.size))};
  trial.expect("resample(intensity(m), like)", linear, rounding);
  trial.expect("resample(m, intensity(like))", linear, rounding);
  const Voxels high = byIndex(to, [&](std::size_t i) { return nearest[i] > 100; });
  trial.expect("resample(intensity(m) > 100, like)", high);
  // A count would see any voxel that was set in the padding of a row.
  trial.expectNumber("volume(resample(intensity(m) > 100, like))", static_cast<double>(std::ranges::count(high, 1)));
  if (type != VoxelType::int16) trial.expect("resample(labels(m), like)", nearest);
  trial.run();
}

}  // namespace

TEST_CASE("resample agrees with a plain loop, between tilted grids of awkward sizes and spacings") {
  const std::vector<Grid> grids = awkwardGrids();
  for (std::size_t one = 0; one < grids.size(); ++one) {
    const Grid to = tiltedAbout(grids[one], {40, -70.1, 12}, 0.1, 0.05);
    const VoxelType type = storedTypes[one % 4];
    checkResampling(tiltedAbout(spaced(Grid::volume(35, 9, 7), {2, 1.7, 3}), {41, -70, 11.5}, -0.3, 0.2), to, type);
    checkResampling(to, tiltedAbout(spaced(Grid::volume(41, 13, 5), {0.6, 0.8, 0.5}), {40, -70, 12}, 2, 0.3), type);
  }
}

TEST_CASE("resample keeps its precision along a long axis") {
  for (const Grid& grid : longGrids()) {
    const Grid from = tiltedAbout(spaced(grid, {1.001, 0.997, 1.003}), {5, 5, 5}, 0.4, 0.2);
    checkResampling(from, tiltedAbout(grid, {5.2, 5.1, 5}, 0.4, 0.2), VoxelType::float32);
  }
}

TEST_CASE("an index within 0.001 of a half rounds up, also at the edges") {
  Grid from = Grid::plane(3, 1), to = spaced(Grid::plane(9, 1), {0.5, 1, 1});
  from.origin = {10, 0, 0};
  const auto check = [&](double start, const Voxels& nearest, const Voxels& linear) {
    to.origin = {start, 0, 0};
    Trial trial(to);
    trial.bindImage("like", imageFrom(to, Voxels(9), VoxelType::uint8));
    trial.bindImage("m", imageFrom(from, {2, 4, 8}, VoxelType::uint8));
    trial.expect("resample(labels(m), like)", nearest);
    trial.expect("resample(m, like)", linear, {0.01});
    trial.run();
  };
  for (const double start : {9.0, 8.9995}) check(start, {0, 2, 2, 4, 4, 8, 8, 0, 0}, {0, 2, 2, 3, 4, 6, 8, 0, 0});
  check(8.998, {0, 0, 2, 2, 4, 4, 8, 8, 0}, {0, 0, 2, 3, 4, 6, 8, 8, 0});
}

TEST_CASE("resample refuses a grid with no place, or one too far off to index") {
  Grid here = Grid::plane(3, 2), far = Grid::plane(2, 2);
  here.origin = {1, 0, 0};
  far.origin = {1e12, 0, 0};
  Trial trial(here);
  trial.bindImage("here", imageFrom(here, Voxels(6), VoxelType::uint8));
  trial.bindImage("far", imageFrom(far, Voxels(4), VoxelType::uint8));
  trial.bindImage("bare", imageFrom(Grid::plane(5, 1), Voxels(5), VoxelType::uint8));
  checkHolds(trial.failureOf("max(resample(intensity(bare), here))"),
             "resample: the grid of the image bare has no place");
  checkHolds(trial.failureOf("max(resample(intensity(here), bare))"),
             "resample: the grid of the image bare has no place");
  checkHolds(trial.failureOf("max(resample(intensity(far), here))"), "too far apart");
}

}  // namespace voxql::test
