#include <cmath>
#include <numeric>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

constexpr Tolerance distanceRounding{1e-30, 2e-7};

std::vector<Point> pointsOf(const Grid& grid, const Voxels& mask) {
  std::vector<Point> points;
  for (std::size_t index = 0; index < mask.size(); ++index) {
    if (mask[index] != 0) points.push_back(pointOf(grid, index));
  }
  return points;
}

float distanceTo(const Grid& grid, Point from, const std::vector<Point>& points) {
  double least = largestFloat;
  for (const Point& to : points) {
    double squares = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double way = (to[axis] - from[axis]) * grid.spacing[axis];
      squares += way * way;
    }
    least = std::min(least, squares);
  }
  return static_cast<float>(std::sqrt(least));
}

Voxels plainDt(const Grid& grid, const Voxels& mask) {
  const std::vector<Point> rim = pointsOf(
      grid, byPoint(grid, [&](Point centre) {
        bool open = false;
        forEachInBox(grid, centre, {1, 1, 1}, [&](Point at) { open |= mask[indexOf(grid, clamped(grid, at))] == 0; });
        return open && mask[indexOf(grid, centre)] != 0;
      }));
  return byPoint(grid,
                 [&](Point at) { return distanceTo(grid, at, rim) * (mask[indexOf(grid, at)] != 0 ? -1.0F : 1.0F); });
}

/// The voxels with a face to the outside of the mask or of the image.
std::vector<Point> surfaceOf(const Grid& grid, const Voxels& mask) {
  std::vector<Point> surface = pointsOf(grid, mask);
  std::erase_if(surface, [&](Point at) {
    for (int face = 0; face < 2 * grid.dimension; ++face) {
      const Point other = moved(at, face / 2, face % 2 == 0 ? -1 : 1);
      if (!contains(grid, other) || mask[indexOf(grid, other)] == 0) return false;
    }
    return true;
  });
  return surface;
}

Voxels sortedDistances(const Grid& grid, const std::vector<Point>& from, const std::vector<Point>& to) {
  Voxels distances;
  for (const Point& at : from) distances.push_back(distanceTo(grid, at, to));
  std::ranges::sort(distances);
  return distances;
}

double percentileOf(const Voxels& sorted, double percent) {
  const double place = percent / 100 * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp<double, double>(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                                   place - std::floor(place));
}

void expectPooledScores(Trial& trial, const std::string& masks, const Voxels& there, const Voxels& back) {
  Voxels pooled;
  std::ranges::merge(there, back, std::back_inserter(pooled));
  const bool isEmpty = there.empty() || back.empty();
  const double count = isEmpty ? notANumber : static_cast<double>(pooled.size());
  trial.expectNumber(fmt::format("assd({})", masks), std::accumulate(pooled.begin(), pooled.end(), 0.0) / count,
                     distanceRounding);
  trial.expectNumber(fmt::format("hd95({})", masks), isEmpty ? notANumber : percentileOf(pooled, 95), {1e-9, 2e-7});
  for (const float mm : {0.0F, 2.0F}) {
    trial.expectNumber(fmt::format("surfaceDice({}, {})", masks, mm),
                       static_cast<double>(std::ranges::upper_bound(pooled, mm) - pooled.begin()) / count);
  }
}

/// A threshold must agree with the device's own distance map in every voxel, however it is computed.
void checkDistances(const Grid& grid, const NamedMask& mask, const std::vector<double>& radii) {
  const char* const name = mask.name.c_str();
  Trial trial(grid);
  trial.bindMask(name, mask.voxels);
  const Voxels signedMap = plainDt(grid, mask.voxels);
  trial.expect(fmt::format("dt({})", name), signedMap, distanceRounding);
  trial.expect(fmt::format("pdt({})", name), byIndex(grid, [&](std::size_t i) { return std::max(signedMap[i], 0.0F); }),
               distanceRounding);
  trial.run();

  const Voxels map = trial.evaluate(fmt::format("dt({})", name));
  const Voxels inward = trial.evaluate(fmt::format("pdt(!{})", name));
  for (const double radius : radii) {
    const auto limit = static_cast<float>(radius);
    const auto expectWhere = [&](const char* pattern, auto holds) {
      trial.expect(fmt::format(fmt::runtime(pattern), name, radius), byIndex(grid, holds));
    };
    expectWhere("distleq({1}, {0})", [&](std::size_t i) { return std::max(map[i], 0.0F) <= limit; });
    expectWhere("distgeq({1}, {0})", [&](std::size_t i) { return std::max(map[i], 0.0F) >= limit; });
    expectWhere("distlt({1}, {0})", [&](std::size_t i) { return map[i] < limit; });
    expectWhere("erode({0}, {1})", [&](std::size_t i) { return inward[i] > limit; });
  }
  trial.run();
}

}  // namespace

TEST_CASE("dt, pdt and thresholds on them") {
  const std::vector<double> radii = smallOnly() ? std::vector<double>{0, 2, 33}
                                                : std::vector<double>{-1.5, 0, 0.4, 1, 2.1, 5, 13, 31, 33, 70.5, 1e20};
  for (const Grid& grid : awkwardGrids()) {
    for (const NamedMask& mask : awkwardMasks(grid)) checkDistances(grid, mask, radii);
  }
}

TEST_CASE("large balls around a few voxels") {
  const Grid narrow = Grid::volume(3, 30, 14);
  checkDistances(narrow, {"corner", byIndex(narrow, [](std::size_t i) { return i == 0; })}, {13});
  if (smallOnly()) return;
  for (const Grid& grid : {spaced(Grid::plane(301, 203), {0.7, 0.9, 1}), Grid::volume(90, 75, 70)}) {
    checkDistances(grid, {"few", noiseMask(grid, 5.0 / static_cast<double>(grid.voxelCount()), 61)},
                   {7, 15, 25, 32, 41});
  }
}

TEST_CASE("distances along lines of hundreds of voxels") {
  std::vector<Grid> grids{Grid::plane(2, 520)};
  if (!smallOnly()) grids.insert(grids.end(), {spaced(Grid::plane(9, 1031), {1.1, 0.3, 1}), Grid::volume(5, 3, 768)});
  for (const Grid& grid : grids) {
    for (const double density : {0.002, 0.05}) checkDistances(grid, {"some", noiseMask(grid, density, 63)}, {});
  }
}

TEST_CASE("distances along an axis of more than 65,535 voxels") {
  for (const Grid& grid : longGrids()) {
    checkDistances(grid, {"first", byIndex(grid, [](std::size_t i) { return i == 0; })}, {3, 32'790, 65'540});
    checkDistances(grid, {"few", noiseMask(grid, 5e-5, 62)}, {300});
  }
}

TEST_CASE("surface, hausdorff and the pooled scores") {
  for (const Grid& grid : awkwardGrids()) {
    const std::vector<NamedMask> masks = awkwardMasks(grid);
    Trial trial(grid);
    for (const auto& [name, mask] : masks) trial.bindMask(name, mask);
    for (std::size_t index = 0; index < masks.size(); ++index) {
      const NamedMask& other = masks[(index + 1) % masks.size()];
      const std::vector<Point> a = surfaceOf(grid, masks[index].voxels);
      const std::vector<Point> b = surfaceOf(grid, other.voxels);
      const Voxels there = sortedDistances(grid, a, b);
      const Voxels back = sortedDistances(grid, b, a);
      Voxels outline(grid.voxelCount());
      for (const Point& at : a) outline[indexOf(grid, at)] = 1;
      trial.expect(fmt::format("surface({})", masks[index].name), outline);
      if (!smallOnly() || index == 2) expectPooledScores(trial, masks[index].name + ", " + other.name, there, back);
      if (!smallOnly()) expectPooledScores(trial, other.name + ", " + other.name, Voxels(b.size()), Voxels(b.size()));
      for (const double percent : smallOnly() ? std::vector<double>{95} : std::vector<double>{0, 37.5, 95, 100}) {
        const double distance =
            a.empty() || b.empty() ? notANumber : std::max(percentileOf(there, percent), percentileOf(back, percent));
        trial.expectNumber(fmt::format("hausdorff({}, {}, {})", masks[index].name, other.name, percent), distance,
                           distanceRounding);
      }
    }
    trial.run();
  }
}

TEST_CASE("hausdorff of small masks in a large grid, in its middle, on its faces and far apart") {
  if (smallOnly()) return;
  const Grid grid = spaced(Grid::volume(101, 70, 45), {0.7, 1.3, 2});
  const auto ballAt = [&](Point centre, int radius) {
    return byPoint(
        grid, [&](Point at) { return std::hypot(at[0] - centre[0], at[1] - centre[1], at[2] - centre[2]) <= radius; });
  };
  const Voxels middle = ballAt({50, 33, 20}, 6), corner = ballAt({100, 0, 44}, 7), none(grid.voxelCount());
  for (const auto& [a, b] : {std::pair{middle, ballAt({54, 30, 21}, 4)},
                             {corner, ballAt({98, 1, 43}, 3)},
                             {middle, corner},
                             {middle, none},
                             {none, none}}) {
    Trial trial(grid);
    trial.bindMask("a", a);
    trial.bindMask("b", b);
    const Voxels there = sortedDistances(grid, surfaceOf(grid, a), surfaceOf(grid, b));
    const Voxels back = sortedDistances(grid, surfaceOf(grid, b), surfaceOf(grid, a));
    trial.expectNumber("hausdorff(a, b, 95)",
                       back.empty() ? notANumber : std::max(percentileOf(there, 95), percentileOf(back, 95)),
                       distanceRounding);
    trial.run();
  }
}

TEST_CASE("precision") {
  Trial trial(Grid::plane(5, 1));
  trial.bindMask("a", {1, 1, 1, 1, 0});
  trial.bindMask("truth", {0, 0, 0, 1, 1});
  trial.expectNumber("precision(a, truth)", 0.25);
  trial.expectNumber("precision(ff, truth)", notANumber);
  trial.run();
}

}  // namespace voxql::test
