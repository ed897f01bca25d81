// Gives each node its storage and grid, now that the inputs' headers are known. Later rewrites keep them true.
#include <fmt/core.h>

#include "ops/leaves.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {

Type inferType(const Application& node, const Graph& graph, const PlanContext& context, GridId home) {
  if (node.is(ops::literal)) return literalNode(node.payload, {}).type;
  if (node.is(ops::input) || node.is(ops::channel)) {
    const InputId id =
        node.is(ops::input) ? std::get<InputId>(node.payload) : std::get<InputChannel>(node.payload).input;
    const InputShape& input = context.inputs.at(static_cast<std::size_t>(id));
    return {node.op->signature.result(false), input.storage, input.grid};
  }
  const auto lead = std::ranges::find_if(node.operands, [&](NodeId id) { return !isScalar(graph[id].type.kind); });
  const bool hasLead = lead != node.operands.end();
  Type type{node.op->signature.result(hasLead)};
  type.grid = hasLead ? graph[*lead].type.grid : holdsVoxels(type.kind) ? home : 0;
  if (node.op->keepsStorage) type.storage = graph[node[0]].type.storage;
  return type;
}

std::string passes::infer(Plan& plan, const PlanContext& context) {
  rewrite(context.written, plan, context, std::identity());
  return fmt::format("{} nodes typed", plan.graph.size());
}

}  // namespace voxql
