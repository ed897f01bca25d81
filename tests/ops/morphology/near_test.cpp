#include "ops/trial.hpp"

namespace voxql::test {

static Voxels grownBy(const Grid& grid, const Voxels& mask, int n) {
  return byPoint(grid, [&](Point centre) {
    bool found = false;
    forEachNear(grid, centre, n, [&](Point at) { found |= mask[indexOf(grid, at)] != 0; });
    return found;
  });
}

TEST_CASE("near and interior by each connectivity, constant or computed") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels mask = noiseMask(grid, 0.05, 71);
    Trial trial(grid);
    trial.bindMask("a", mask);
    std::vector<double> volumes;
    for (const int n : connectivities) {
      const Voxels grown = grownBy(grid, mask, n);
      trial.expect(fmt::format("near(a, {})", n), grown);
      trial.expect(fmt::format("interior(!a, {} + volume(a & (x < 0)))", n), inverted(grown));
      volumes.push_back(static_cast<double>(std::ranges::count(grown, 1.0F)));
    }
    trial.expectList("for n in [4, 6, 8, 18, 26] do volume(near(a, n))", volumes);
    trial.run();
  }
}

TEST_CASE("rounds of morphology that share a launch are right up to the image's edges") {
  for (const Grid& grid : gridsOfAllSizes()) {
    const Voxels allowed = noiseMask(grid, 0.8, 73);
    Voxels mask = noiseMask(grid, 0.01, 74);
    Trial trial(grid);
    trial.bindMask("a", mask);
    trial.bindMask("b", allowed);
    std::string expression = "a";
    for (const int n : {26, 6, 18, 8, -26, 4, -6}) {
      const Voxels changed = n > 0 ? grownBy(grid, mask, n) : inverted(grownBy(grid, inverted(mask), -n));
      mask =
          byIndex(grid, [&](std::size_t i) { return n > 0 ? changed[i] + allowed[i] == 2 : changed[i] != allowed[i]; });
      expression = n > 0 ? fmt::format("(near({}, {}) & b)", expression, n)
                         : fmt::format("xor(interior({}, {}), b)", expression, -n);
    }
    trial.expect(expression, mask);
    trial.run();
    trial.expectNumber(fmt::format("volume({})", expression), static_cast<double>(std::ranges::count(mask, 1.0F)));
    trial.run();
  }
}

TEST_CASE("near with a constant connectivity is fused as the plain one is") {
  const Grid grid = awkwardGrids().back();
  const Voxels mask = noiseMask(grid, 0.05, 72);
  const auto launchesOf = [&](const std::string& near, int n) {
    Trial trial(grid);
    trial.bindMask("a", mask);
    const auto added = std::ranges::count(grownBy(grid, mask, n), 1.0F) - std::ranges::count(mask, 1.0F);
    trial.expectNumber(fmt::format("volume({} \\ a)", near), static_cast<double>(added));
    return trial.run().stats.launches;
  };
  CHECK(launchesOf("near(a, 18)", 18) == launchesOf("near(a)", 26));
}

}  // namespace voxql::test
