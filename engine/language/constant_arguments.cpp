#include "ops/primitives.hpp"
#include "passes/plan.hpp"

namespace voxql {

void checkConstantArguments(const Graph& graph, std::span<const NodeId> outputs) {
  const std::vector<bool> live = liveNodes(graph, outputs);
  std::vector<std::optional<double>> constants(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = graph[id];
    if (node.op == Op::literal) {
      constants[id] = node.value;
    } else if (primitive(node.op).role == Role::scalar) {
      const std::optional<double> left = constants[node[0]], right = constants[node.operands().back()];
      if (left && right) constants[id] = applyScalar(node.op, *left, *right);
    }
    try {
      for (std::size_t index = 0; index < node.arity; ++index) {
        const std::optional<double> value = constants[node[index]];
        if (value) checkArgument(node.op == Op::medianModel ? Op::median : node.op, index, *value);
      }
    } catch (const ArgumentError& error) {
      throw NodeError{node.origin, error.cause()};
    }
  }
}

}  // namespace voxql
