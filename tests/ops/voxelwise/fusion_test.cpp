#include "ops/trial.hpp"

namespace voxql::test {

TEST_CASE("chains that were never seen run without a compiler") {
  const Grid grid = awkwardGrids().back();
  const Voxels levels = randomLevels(grid, -9, 9, 5);
  Trial trial(grid);
  trial.bind("u", levels);
  std::string formula = "u";
  Voxels right = levels;
  for (int round = 0; round < 12; ++round) {
    formula = fmt::format(fmt::runtime(round % 3 == 0   ? "abs({} - u)"
                                       : round % 3 == 1 ? "({} * 2)"
                                                        : "(u - {})"),
                          formula);
    right = byIndex(grid, [&](std::size_t i) {
      return round % 3 == 0 ? std::abs(right[i] - levels[i]) : round % 3 == 1 ? right[i] * 2 : levels[i] - right[i];
    });
    trial.expect(formula, right);
    const std::uint64_t compiled = trial.run().stats.programsCompiled;
    if (round > 1) CHECK(compiled == 0);
  }
}

}  // namespace voxql::test
