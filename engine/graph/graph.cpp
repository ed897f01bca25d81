#include "graph/graph.hpp"

#include <algorithm>

#include "ops/leaves.hpp"

namespace voxql {
namespace {

bool sameNode(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.payload.index() == b.payload.index() &&
         bitsOf(a.payload) == bitsOf(b.payload) && std::ranges::equal(a.operands, b.operands);
}

std::uint64_t hashNode(const Node& node) {
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(node.op) + node.type.grid;
  const auto mix = [&hash](std::uint64_t part) {
    hash = (hash ^ part) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  };
  const std::uint64_t bits = bitsOf(node.payload);
  mix(bits >> 32 << 8);
  mix(bits);
  for (const NodeId operand : node.operands) mix(operand);
  return hash;
}

}  // namespace

Node literalNode(const Payload& payload, Origin origin) {
  const ValueKind kind = std::holds_alternative<double>(payload) ? ValueKind::number
                         : std::holds_alternative<bool>(payload) ? ValueKind::boolean
                                                                 : ValueKind::string;
  return {{&ops::literal, {kind}, {}, payload}, origin};
}

std::size_t Graph::findBucket(const Node& node) const {
  const std::size_t last = buckets_.size() - 1;
  std::size_t bucket = hashNode(node) & last;
  while (buckets_[bucket] != noNode && !sameNode(nodes_[buckets_[bucket]], node)) bucket = (bucket + 1) & last;
  return bucket;
}

NodeId Graph::add(Node node) {
  assertThat(std::ranges::all_of(node.operands, [this](NodeId id) { return id < size(); }), "operands come first");
  if (2 * nodes_.size() >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(256, 2 * buckets_.size()), noNode);
    for (NodeId id = 0; id < size(); ++id) buckets_[findBucket(nodes_[id])] = id;
  }
  NodeId& id = buckets_[findBucket(node)];
  if (id == noNode) {
    id = size();
    NodeId* const kept = std::pmr::polymorphic_allocator<NodeId>(operands_.get()).allocate(node.operands.size());
    node.operands = {kept, std::ranges::copy(node.operands, kept).out};
    nodes_.push_back(node);
  }
  return id;
}

std::vector<bool> liveNodes(const Graph& graph, std::span<const NodeId> outputs) {
  std::vector<bool> live(graph.size());
  for (const NodeId output : outputs) live[output] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!live[id]) continue;
    for (const NodeId operand : graph[id].operands) live[operand] = true;
  }
  return live;
}

}  // namespace voxql
