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
