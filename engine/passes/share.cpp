// Splits out the work that different operators have in common, so that hash-consing does it once.
#include <fmt/core.h>

#include <set>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {

std::string passes::share(Plan& plan, const PlanContext&) {
  std::set<NodeId> shared;
  const std::size_t users = rewrite(plan, [&shared](Builder& build, Node node) {
    switch (node.op) {
      case Op::through:
      case Op::lcc:
      case Op::maxvol:
      case Op::components:
      case Op::componentVolume: {
        const NodeId labelling = build.add(Op::label, Type::labelling, {node.operands().back()});
        shared.insert(labelling);
        node.slots[node.arity++] = labelling;
        return build.add(node);
      }
      case Op::min:
      case Op::max: {
        const NodeId range = build.add(Op::range, Type::range, {node[0]});
        shared.insert(range);
        return build.add(node.op == Op::min ? Op::rangeMin : Op::rangeMax, Type::number, {range});
      }
      default: return noNode;
    }
  });
  return fmt::format("{} labellings and ranges serve {} operators", shared.size(), users);
}

}  // namespace voxql
