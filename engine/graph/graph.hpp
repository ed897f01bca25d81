#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "graph/op.hpp"

namespace voxql {

using NodeId = std::uint32_t;
constexpr NodeId noNode = ~NodeId{0};

/// The call in the user's files, never the built-in library, that first asked for a node.
struct Origin {
  /// An index into Program::sources.
  std::uint32_t source = 0;
  /// Bytes into that source's UTF-8 text.
  std::uint32_t offset = 0;
};

struct Node {
  static constexpr std::size_t maxOperands = 7;

  Node(Op op, Type type, std::span<const NodeId> operands, Origin origin = {}, double value = 0);
  Node(Op op, Type type, std::initializer_list<NodeId> operands, Origin origin = {}, double value = 0)
      : Node(op, type, std::span(operands.begin(), operands.size()), origin, value) {}

  std::span<const NodeId> operands() const { return {slots.data(), arity}; }
  std::span<NodeId> operands() { return {slots.data(), arity}; }
  NodeId operator[](std::size_t index) const { return slots[index]; }

  Op op;
  Type type;
  std::uint8_t arity;
  std::array<NodeId, maxOperands> slots{};
  double value;
  Origin origin;
};

/// Distinct nodes, named by index, operands first.
class Graph {
 public:
  /// The node's index. A node that differs from an earlier one only in its origin is that earlier one.
  NodeId add(const Node& node);
  /// Puts another node of the same value in its place. It is not shared, so this is for after the last add().
  void replace(NodeId id, const Node& node) { nodes_[id] = node; }

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

 private:
  std::size_t findBucket(const Node& node) const;

  std::vector<Node> nodes_;
  /// An open-addressed set of indices into nodes_, at most half full.
  std::vector<NodeId> buckets_;
};

/// Which nodes `outputs` need.
std::vector<bool> liveNodes(const Graph& graph, std::span<const NodeId> outputs);

}  // namespace voxql
