#include "ops/trial.hpp"

namespace voxql::test {
namespace {

struct Flooded {
  std::vector<std::size_t> labels;
  /// By label; 0 for the background.
  std::vector<std::size_t> sizes{0};
};

Flooded floodFill(const Grid& grid, const Voxels& mask, int n) {
  Flooded found{std::vector<std::size_t>(mask.size(), 0)};
  std::vector<Point> waiting;
  const auto reach = [&](Point at) {
    if (mask[indexOf(grid, at)] == 0 || found.labels[indexOf(grid, at)] != 0) return;
    found.labels[indexOf(grid, at)] = found.sizes.size() - 1;
    ++found.sizes.back();
    waiting.push_back(at);
  };
  for (std::size_t seed = 0; seed < mask.size(); ++seed) {
    if (mask[seed] == 0 || found.labels[seed] != 0) continue;
    found.sizes.push_back(0);
    for (reach(pointOf(grid, seed)); !waiting.empty();) {
      const Point next = waiting.back();
      waiting.pop_back();
      forEachNear(grid, next, n, reach);
    }
  }
  return found;
}

Voxels withHolesFilled(const Grid& grid, const Voxels& mask, int n) {
  const Flooded outside = floodFill(grid, inverted(mask), n);
  std::vector<bool> isOpen(outside.sizes.size());
  for (std::size_t index = 0; index < mask.size(); ++index) {
    const Point at = pointOf(grid, index);
    for (int axis = 0; axis < (n == 4 || n == 8 ? 2 : grid.dimension); ++axis) {
      if (at[axis] == 0 || at[axis] + 1 == lengthOf(grid, axis)) isOpen[outside.labels[index]] = true;
    }
  }
  return byIndex(grid, [&](std::size_t i) { return mask[i] != 0 || !isOpen[outside.labels[i]]; });
}

/// Without `n`, of the forms that have no such argument.
void checkComponents(const Grid& grid, const std::vector<NamedMask>& masks, bool optimize = true,
                     std::optional<int> n = {}) {
  const Voxels target = noiseMask(grid, 0.02, 51);
  Trial trial(grid);
  trial.bindMask("target", target);
  for (const auto& [name, mask] : masks) {
    const Flooded found = floodFill(grid, mask, n.value_or(26));
    const std::size_t largest = std::ranges::max(found.sizes);
    std::vector<bool> hit(found.sizes.size());
    for (std::size_t index = 0; index < mask.size(); ++index) {
      if (target[index] != 0 && mask[index] != 0) hit[found.labels[index]] = true;
    }
    const auto sizeAt = [&](std::size_t i) { return found.sizes[found.labels[i]]; };
    trial.bindMask(name, mask);
    const std::string given = n ? fmt::format("{}, {}", name, *n) : name;
    const Voxels labels = byIndex(grid, [&](std::size_t i) { return found.labels[i]; });
    const auto count = static_cast<double>(found.sizes.size() - 1);
    trial.expect(fmt::format("lcc({})", given), labels);
    trial.expect(fmt::format("labels({})", given), labels);
    trial.expectNumber(fmt::format("components({})", given), count);
    trial.expectNumber(fmt::format("length(regions({}))", given), count);
    trial.expect(fmt::format("componentVolume({})", given), byIndex(grid, sizeAt));
    trial.expect(fmt::format("maxvol({})", given),
                 byIndex(grid, [&](std::size_t i) { return largest > 0 && sizeAt(i) == largest; }));
    trial.expect(fmt::format("through(target, {})", given),
                 byIndex(grid, [&](std::size_t i) -> bool { return hit[found.labels[i]]; }));
    trial.expect(fmt::format("fillHoles({})", given), withHolesFilled(grid, mask, n.value_or(26)));
  }
  trial.run(optimize);
}

}  // namespace

TEST_CASE("lcc, components, componentVolume, maxvol and through") {
  for (const Grid& grid : gridsOfAllSizes()) checkComponents(grid, awkwardMasks(grid));
}

TEST_CASE("components by each connectivity") {
  for (const Grid& grid : awkwardGrids()) {
    std::vector<NamedMask> masks = smallOnly() ? std::vector<NamedMask>() : awkwardMasks(grid);
    // Fewer neighbours need denser noise to make winding components, and holes.
    masks.insert(masks.end(), {{"third", noiseMask(grid, 0.3, 54)}, {"most", noiseMask(grid, 0.65, 55)}});
    for (const int n : connectivities) {
      if (!smallOnly() || n == 6) checkComponents(grid, masks, true, n);
    }
  }
}

TEST_CASE("components with the passes off") {
  const Grid grid = awkwardGrids().back();
  checkComponents(grid, {{"noise", noiseMask(grid, 0.12, 52)}}, false);
  checkComponents(grid, {{"noise", noiseMask(grid, 0.6, 52)}}, false, 4);
}

TEST_CASE("components by a connectivity from a loop") {
  const Grid grid = awkwardGrids().back();
  const Voxels mask = noiseMask(grid, 0.2, 56);
  std::vector<double> counts;
  for (const int n : connectivities) counts.push_back(static_cast<double>(floodFill(grid, mask, n).sizes.size() - 1));
  Trial trial(grid);
  trial.bindMask("a", mask);
  trial.expectList("for n in [4, 6, 8, 18, 26] do components(a, n)", counts);
  trial.run();
}

TEST_CASE("components along an axis of more than 65,535 voxels") {
  for (const Grid& grid : longGrids()) {
    checkComponents(grid, {{"full", Voxels(grid.voxelCount(), 1)}, {"noise", noiseMask(grid, 0.5, 53)}});
  }
}

}  // namespace voxql::test
