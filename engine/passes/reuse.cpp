// Replaces each node whose value an earlier run of the session left behind.
#include <fmt/format.h>

#include "ops/leaves.hpp"
#include "ops/voxelwise/voxelwise.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

std::vector<std::uint64_t> keysOfNodes(const Plan& plan, EarlierResults& earlier) {
  const std::vector<bool> live = liveNodes(plan.graph, plan.outputs);
  std::vector<std::uint64_t> keys(plan.graph.size()), operandKeys;
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!live[id]) continue;
    operandKeys.clear();
    for (const NodeId operand : plan.graph[id].operands) operandKeys.push_back(keys[operand]);
    keys[id] = earlier.keyOf(plan.graph[id], plan.gridOf(id), operandKeys);
  }
  return keys;
}

}  // namespace

std::string passes::reuse(Plan& plan, const PlanContext& context) {
  if (context.earlier == nullptr) return "off";
  // A node keeps its index, so its key stays right for what reads it.
  plan.keys = keysOfNodes(plan, *context.earlier);
  std::vector<bool> needed(plan.graph.size());
  for (const NodeId output : plan.outputs) needed[output] = true;
  std::size_t recalled = 0;
  for (NodeId id = plan.graph.size(); id-- > 0;) {
    if (!needed[id]) continue;
    // A fill stays a number in the formulas that read it, which may lie on a window of its grid.
    const bool mayRecall = plan.graph[id].variables.empty() && !ops::isFill(plan.graph[id]);
    if (const auto found = mayRecall ? context.earlier->recall(plan.keys[id]) : std::nullopt) {
      plan.graph.replace(id, numberIn(*found) ? ops::literal : ops::cached, *found);
      ++recalled;
    }
    for (const NodeId operand : plan.graph[id].operands) needed[operand] = true;
  }
  return fmt::format("{} results taken from earlier runs", recalled);
}

}  // namespace voxql
