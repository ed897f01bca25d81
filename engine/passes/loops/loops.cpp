// Chooses each loop's way, inner loops first: its regions all together, each on a window, or each turn on the whole
// grid. What is then only arithmetic on numbers is done column by column.
#include <fmt/ranges.h>

#include "ops/lists/lists.hpp"
#include "ops/regions/windows.hpp"
#include "passes/loops/loop.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

bool computesVoxels(Term loop) {
  const auto readsVoxels = [](Term part) { return std::ranges::any_of(part.operands(), liesOnGrid, &Term::kind); };
  return loop.node().op->binds > 0 && std::ranges::any_of(Loop(loop).body(), [&](Term part) {
           return liesOnGrid(part.kind()) || readsVoxels(part);
         });
}

Term byBestWay(Term loop, std::vector<std::string_view>& ways) {
  const Term together = withRegionsTogether(loop);
  if (together != loop) ways.emplace_back("all regions together");
  if (!computesVoxels(together)) return together;
  const Term confined = withWindows(together);
  ways.emplace_back(confined != together ? "each region in its bounding box, as far as that gives the same"
                                         : "each turn on the whole grid");
  return confined;
}

Term withoutTurns(Term column) {
  const Term loop = column[0], part = loop[2 + static_cast<std::size_t>(column[1].constant().value())];
  const std::optional<Term> values = isScalar(part.kind()) ? Loop(loop).valuesAtOnce(part) : std::nullopt;
  // With no turn, an error in the body does not count.
  return values ? ops::pick(loop[0], loop.make(ops::gather, {}), *values) : column;
}

}  // namespace

std::string passes::loops(Plan& plan, const PlanContext& context) {
  std::size_t columns = 0;
  rewrite(plan, context, [&](Term term) {
    const Origin origin = dynamic_cast<GraphBuilder&>(*term.graph).origin;
    std::vector<std::string_view> ways;
    const Term result = term.is(ops::column) ? withoutTurns(term) : computesVoxels(term) ? byBestWay(term, ways) : term;
    columns += term.is(ops::column) && result != term ? 1 : 0;
    if (!ways.empty()) plan.loopWays.emplace_back(origin, fmt::format("{}", fmt::join(ways, ", and the rest ")));
    return result;
  });
  return fmt::format("{} over voxels, and {} columns computed for all turns at once", plan.loopWays.size(), columns);
}

}  // namespace voxql
