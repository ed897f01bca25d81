#include "ops/lists/lists.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

struct PassRow {
  const char* name;
  std::string (*run)(Plan&, const PlanContext&);
  /// Whether `--no-optimize` leaves it out.
  bool isRewrite;
};

constexpr PassRow passOrder[] = {
    {"infer", passes::infer, false},
    {"simplify", passes::simplify, true},
    {"distances", passes::thresholdDistances, true},
    {"simplify", passes::simplify, true},
    {"loops", passes::loops, true},
    {"share", passes::share, true},
    {"reuse", passes::reuse, false},
    {"fuse", passes::fuse, false},
    {"numbers", passes::placeNumbers, false},
    {"schedule", passes::schedule, false},
};

}  // namespace

bool isBundle(const Node& node) { return node.type.kind == ValueKind::model || node.is(ops::either); }

Plan makePlan(std::vector<NodeId> outputs, const PlanContext& context) {
  Plan plan{.grids = context.grids, .outputs = std::move(outputs)};
  for (const PassRow& pass : passOrder) {
    plan.notes.push_back(std::string(pass.name) + ": " +
                         (pass.isRewrite && !context.optimize ? "off" : pass.run(plan, context)));
  }
  plan.isCertain = certainNodes(plan.graph, plan.outputs);
  return plan;
}

}  // namespace voxql
