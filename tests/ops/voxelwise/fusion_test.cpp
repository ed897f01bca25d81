#include <random>
#include <set>

#include "language/program.hpp"
#include "ops/trial.hpp"
#include "passes/plan.hpp"

namespace voxql::test {

TEST_CASE("logic that never repeats itself compiles few programs, and a chain that does stays fused") {
  constexpr unsigned length = 3000, repeats = 200;
  std::string text = "let t0 = x > y let t1 = x > 3 let t2 = y > 3\n";
  std::mt19937 random(1);
  for (unsigned index = 3; index <= length; ++index) {
    const char* const name = std::array{"and", "or", "xor"}[random() % 3];
    const unsigned other = index - 2 - random() % std::min(index - 1, 5U);
    text += fmt::format("let t{} = {}(t{}, t{})\n", index, name, index - 1, other);
  }
  text += fmt::format("print \"logic\" volume(t{})\n", length);
  for (unsigned level = 0; level < repeats; ++level)
    text += fmt::format("print \"\" volume(abs(x - {}) > 2)\n", level + 1);

  const Program program = compile({text, "main.imgql"}, {});
  const Plan plan =
      makePlan(program.goalNodes(), {.written = program.graph, .grids = {{Grid::plane(8, 8)}}, .memoryLimit = 1 << 20});
  std::set<std::string> sources;
  for (const Step& step : plan.steps) {
    if (step.formula) sources.insert(step.formula->source);
    CHECK(plan.graph[step.node].op->name() != "abs");
  }
  CHECK(sources.size() < 30);
}

}  // namespace voxql::test
