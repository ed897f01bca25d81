#include "graph/graph.hpp"

#include <algorithm>
#include <bit>

namespace voxql {
namespace {

// Values are told apart by their bits, so 0 and -0 differ and NaN equals itself.
std::uint64_t valueBits(const Node& node) { return std::bit_cast<std::uint64_t>(node.value); }

bool sameNode(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && valueBits(a) == valueBits(b) &&
         std::ranges::equal(a.operands(), b.operands());
}

std::uint64_t hashNode(const Node& node) {
  std::uint64_t hash = static_cast<std::uint64_t>(node.op);
  const auto mix = [&hash](std::uint64_t part) {
    hash = (hash ^ part) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  };
  mix(valueBits(node) >> 32 << 8);
  mix(valueBits(node));
  for (const NodeId operand : node.operands()) mix(operand);
  return hash;
}

}  // namespace

Node::Node(Op op, Type type, std::span<const NodeId> operands, Origin origin, double value)
    : op(op), type(type), arity(static_cast<std::uint8_t>(operands.size())), value(value), origin(origin) {
  for (std::size_t index = 0; index < operands.size(); ++index) slots.at(index) = operands[index];
}

std::size_t Graph::findBucket(const Node& node) const {
  const std::size_t last = buckets_.size() - 1;
  std::size_t bucket = hashNode(node) & last;
  while (buckets_[bucket] != noNode && !sameNode(nodes_[buckets_[bucket]], node)) bucket = (bucket + 1) & last;
  return bucket;
}

NodeId Graph::add(const Node& node) {
  if (2 * nodes_.size() >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(256, 2 * buckets_.size()), noNode);
    for (NodeId id = 0; id < size(); ++id) buckets_[findBucket(nodes_[id])] = id;
  }
  NodeId& id = buckets_[findBucket(node)];
  if (id == noNode) {
    id = size();
    nodes_.push_back(node);
  }
  return id;
}

std::vector<bool> liveNodes(const Graph& graph, std::span<const NodeId> outputs) {
  std::vector<bool> live(graph.size());
  for (const NodeId output : outputs) live[output] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!live[id]) continue;
    for (const NodeId operand : graph[id].operands()) live[operand] = true;
  }
  return live;
}

}  // namespace voxql
