#include "language/program.hpp"

namespace voxql {

void checkConstantArguments(Program& program) {
  const std::vector<bool> certain = certainNodes(program.graph, program.goalNodes());
  std::vector<std::optional<double>> constants(program.graph.size());
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (!certain[id]) continue;
    const Node& node = program.graph[id];
    constants[id] = foldOnHost(node, [&](NodeId operand) { return constants[operand]; });
    try {
      for (std::size_t index = 0; index < node.operands.size(); ++index) {
        if (const std::optional<double> value = constants[node[index]]) node.op->check(index, *value);
      }
    } catch (const ArgumentError& error) {
      return program.errors.push_back(program.errorAt(NodeError{node.origin, error.cause(), error.isNamed}));
    }
  }
}

}  // namespace voxql
