// Replaces each node whose value an earlier run of the session left behind, and settles how each image is stored.
#include <fmt/core.h>

#include <map>

#include "ops/primitives.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {
namespace {

std::vector<std::uint64_t> keysOfNodes(const Plan& plan, Recollection& earlier) {
  const std::vector<bool> live = liveNodes(plan.graph, plan.outputs);
  std::vector<std::uint64_t> keys(plan.graph.size());
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = plan.graph[id];
    std::array<std::uint64_t, Node::maxOperands> operandKeys{};
    for (std::size_t index = 0; index < node.arity; ++index) operandKeys[index] = keys[node[index]];
    keys[id] = earlier.keyOf(node, {operandKeys.data(), node.arity});
  }
  return keys;
}

/// Returns the storage of each Op::cached node. A node keeps its index, so its key stays right for what reads it.
std::map<NodeId, Storage> recallNodes(Plan& plan, Recollection& earlier) {
  plan.keys = keysOfNodes(plan, earlier);
  std::vector<bool> needed(plan.graph.size());
  for (const NodeId output : plan.outputs) needed[output] = true;
  std::map<NodeId, Storage> recalled;
  for (NodeId id = plan.graph.size(); id-- > 0;) {
    if (!needed[id]) continue;
    const Node& node = plan.graph[id];
    if (const std::optional<Recalled> found = earlier.recall(plan.keys[id])) {
      plan.graph.replace(id,
                         {isScalar(node.type) ? Op::literal : Op::cached, node.type, {}, node.origin, found->value});
      recalled[id] = found->storage;
    }
    for (const NodeId operand : plan.graph[id].operands()) needed[operand] = true;
  }
  return recalled;
}

}  // namespace

std::string passes::reuse(Plan& plan, const PlanContext& context) {
  const auto recalled = context.earlier != nullptr ? recallNodes(plan, *context.earlier) : std::map<NodeId, Storage>();
  plan.storage.assign(plan.graph.size(), Storage::float32);
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    const Node& node = plan.graph[id];
    if (node.op == Op::channel) plan.storage[id] = context.inputs[static_cast<std::size_t>(node.value) / 4].storage;
    if (node.op == Op::cached) plan.storage[id] = recalled.at(id);
    if (primitive(node.op).keepsStorage) plan.storage[id] = plan.storage[node[0]];
  }
  return fmt::format("{} results taken from earlier runs", recalled.size());
}

}  // namespace voxql
