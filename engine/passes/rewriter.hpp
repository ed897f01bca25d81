#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "passes/plan.hpp"

namespace voxql {

/// Adds nodes to the graph that a rewrite is building, in the name of the node being rewritten.
class Builder {
 public:
  explicit Builder(Graph& graph) : graph_(graph) {}

  /// By value, since adding a node moves the others.
  Node operator[](NodeId id) const { return graph_[id]; }
  bool is(NodeId id, Op op) const { return graph_[id].op == op; }
  std::optional<double> literal(NodeId id) const {
    return is(id, Op::literal) ? std::optional(graph_[id].value) : std::nullopt;
  }
  /// The constant at every voxel of a fillMask or fillImage.
  std::optional<double> filling(NodeId id) const {
    return is(id, Op::fillMask) || is(id, Op::fillImage) ? literal(graph_[id][0]) : std::nullopt;
  }

  NodeId add(const Node& node) { return graph_.add(node); }
  NodeId add(Op op, Type type, std::initializer_list<NodeId> operands, double value = 0) {
    return graph_.add({op, type, operands, origin, value});
  }
  NodeId number(double value) { return add(Op::literal, Type::number, {}, value); }
  NodeId mask(Op op, std::initializer_list<NodeId> operands) { return add(op, Type::mask, operands); }
  NodeId image(Op op, std::initializer_list<NodeId> operands) { return add(op, Type::image, operands); }
  NodeId filledMask(bool full) { return mask(Op::fillMask, {add(Op::literal, Type::boolean, {}, full ? 1 : 0)}); }
  NodeId negation(NodeId id) { return is(id, Op::maskNot) ? graph_[id][0] : mask(Op::maskNot, {id}); }

  Origin origin;

 private:
  Graph& graph_;
};

/// Given a node whose operands are already in the new graph, gives what replaces it, or noNode to keep it.
using RewriteRule = std::function<NodeId(Builder&, const Node&)>;

/// Rebuilds the plan's graph from its live nodes, operands first. Returns how many the rule replaced.
std::size_t rewrite(Plan& plan, const RewriteRule& rule);

}  // namespace voxql
