// Splits out the work that different operators have in common, so that hash-consing does it once.
#include <fmt/format.h>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {

std::string passes::share(Plan& plan, const PlanContext& context) {
  const std::size_t count = rewrite(
      plan, context, [](Term term) { return term.node().op->share != nullptr ? term.node().op->share(term) : term; });
  const std::vector<bool> live = liveNodes(plan.graph, plan.outputs);
  std::vector<std::uint32_t> readers(live.size());
  for (NodeId id = 0; id < live.size(); ++id) {
    for (const NodeId operand : plan.graph[id].operands) readers[operand] += live[id] ? 1 : 0;
  }
  for (NodeId id = 0; id < live.size(); ++id) {
    const Node& node = plan.graph[id];
    if (!live[id] || node.op->share == nullptr || !node.variables.empty()) continue;
    const NodeId last = node.operands.back();
    if (plan.graph[last].op->isOnlyForSharing && readers[last] == 1) plan.graph.dropLastOperand(id);
  }
  return fmt::format("{} operators read work that others may share", count);
}

}  // namespace voxql