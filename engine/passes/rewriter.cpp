#include "passes/rewriter.hpp"

namespace voxql {

std::size_t rewrite(Plan& plan, const RewriteRule& rule) {
  const std::vector<bool> live = liveNodes(plan.graph, plan.outputs);
  std::vector<NodeId> successors(plan.graph.size(), noNode);
  Graph rebuilt;
  Builder builder(rebuilt);
  std::size_t replaced = 0;
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!live[id]) continue;
    Node node = plan.graph[id];
    for (NodeId& operand : node.operands()) operand = successors[operand];
    builder.origin = node.origin;
    const NodeId replacement = rule(builder, node);
    replaced += replacement != noNode ? 1 : 0;
    successors[id] = replacement != noNode ? replacement : rebuilt.add(node);
  }
  for (NodeId& output : plan.outputs) output = successors[output];
  plan.graph = std::move(rebuilt);
  return replaced;
}

}  // namespace voxql
