#include "passes/rewriter.hpp"

namespace voxql {
namespace {

/// Adds nodes in the name of the one that is being rewritten.
class GraphBuilder final : public TermGraph {
 public:
  explicit GraphBuilder(const PlanContext& context) : context_(context) {}

  Application at(NodeId id) const override { return graph[id]; }
  NodeId add(const Operator& op, std::span<const NodeId> operands, const Payload& payload) override {
    Node node{{&op, {}, operands, payload}, original->origin};
    node.type = inferType(node, graph, context_, original->type.grid);
    return graph.add(node);
  }
  const Grid& grid(GridId id) const override { return context_.grids.at(id); }
  const InputShape& input(InputId id) const override { return context_.inputs.at(static_cast<std::size_t>(id)); }

  Graph graph;
  const Node* original = nullptr;

 private:
  const PlanContext& context_;
};

}  // namespace

std::size_t rewrite(const Graph& from, Plan& plan, const PlanContext& context, const std::function<Term(Term)>& rule) {
  const std::vector<bool> live = liveNodes(from, plan.outputs);
  std::vector<NodeId> successors(from.size(), noNode), operands;
  GraphBuilder builder(context);
  std::size_t replaced = 0;
  for (NodeId id = 0; id < from.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = from[id];
    operands.clear();
    for (const NodeId operand : node.operands) operands.push_back(successors[operand]);
    builder.original = &node;
    const Term term{&builder, builder.add(*node.op, operands, node.payload)}, result = rule(term);
    assertThat(result.kind() == node.type.kind, "a rewrite keeps a value's kind");
    replaced += result != term ? 1 : 0;
    successors[id] = result.id;
  }
  for (NodeId& output : plan.outputs) output = successors[output];
  plan.graph = std::move(builder.graph);
  return replaced;
}

}  // namespace voxql
