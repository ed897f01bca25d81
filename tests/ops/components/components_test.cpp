#include "ops/trial.hpp"

namespace voxql::test {
namespace {

struct Flooded {
  std::vector<std::size_t> labels;
  /// By label; 0 for the background.
  std::vector<std::size_t> sizes{0};
};

Flooded floodFill(const Grid& grid, const Voxels& mask) {
  Flooded found{std::vector<std::size_t>(mask.size(), 0)};
  std::vector<Point> waiting;
  const auto reach = [&](Point at) {
    if (!contains(grid, at) || mask[indexOf(grid, at)] == 0 || found.labels[indexOf(grid, at)] != 0) return;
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
      forEachInBox(grid, next, {1, 1, 1}, reach);
    }
  }
  return found;
}

void checkComponents(const Grid& grid, const std::vector<NamedMask>& masks, bool optimize = true) {
  const Voxels target = noiseMask(grid, 0.02, 51);
  Trial trial(grid);
  trial.bindMask("target", target);
  for (const auto& [name, mask] : masks) {
    const Flooded found = floodFill(grid, mask);
    const std::size_t largest = std::ranges::max(found.sizes);
    std::vector<bool> hit(found.sizes.size());
    for (std::size_t index = 0; index < mask.size(); ++index) {
      if (target[index] != 0 && mask[index] != 0) hit[found.labels[index]] = true;
    }
    const auto sizeAt = [&](std::size_t i) { return found.sizes[found.labels[i]]; };
    trial.bindMask(name, mask);
    trial.expect(fmt::format("lcc({})", name), byIndex(grid, [&](std::size_t i) { return found.labels[i]; }));
    trial.expectNumber(fmt::format("components({})", name), static_cast<double>(found.sizes.size() - 1));
    trial.expect(fmt::format("componentVolume({})", name), byIndex(grid, sizeAt));
    trial.expect(fmt::format("maxvol({})", name),
                 byIndex(grid, [&](std::size_t i) { return largest > 0 && sizeAt(i) == largest; }));
    trial.expect(fmt::format("through(target, {})", name),
                 byIndex(grid, [&](std::size_t i) -> bool { return hit[found.labels[i]]; }));
  }
  trial.run(optimize);
}

}  // namespace

TEST_CASE("lcc, components, componentVolume, maxvol and through") {
  for (const Grid& grid : gridsOfAllSizes()) checkComponents(grid, awkwardMasks(grid));
}

TEST_CASE("components with the passes off") {
  const Grid grid = awkwardGrids().back();
  checkComponents(grid, {{"noise", noiseMask(grid, 0.12, 52)}}, false);
}

TEST_CASE("components along an axis of more than 65,535 voxels") {
  for (const Grid& grid : longGrids()) {
    checkComponents(grid, {{"full", Voxels(grid.voxelCount(), 1)}, {"noise", noiseMask(grid, 0.5, 53)}});
  }
}

}  // namespace voxql::test
