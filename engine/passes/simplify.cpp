// Constants, identities and one order for commutative operands. Float arithmetic is never reassociated.
#include <fmt/format.h>

#include "ops/voxelwise/voxelwise.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {
namespace {

/// Constant images become numbers where the other operand stays an image; then images go first, and older nodes.
Term inCanonicalOrder(Term term) {
  const Operator& op = *term.node().op;
  const bool isArithmetic = op.lower.code.onHost != nullptr;
  if (term.node().operands.size() != 2 || (!isArithmetic && op.mirror == nullptr)) return term;
  Term left = term[0], right = term[1];
  if (isArithmetic && left.kind() == right.kind()) {
    Term& side = right.is(ops::fillImage) ? right : left;
    if (side.is(ops::fillImage)) side = side[0];
  }
  const auto rank = [](Term operand) { return std::pair(operand.kind() == ValueKind::number, operand.id); };
  return op.mirror != nullptr && rank(right) < rank(left) ? (*op.mirror)(right, left) : op(left, right);
}

Term simplified(Term term) {
  const Application node = term.node();
  if (const std::optional<double> value = foldOnHost(node, [&](NodeId id) {
        return Term{term.graph, id}.constant();
      })) {
    return term.literal(scalarPayload(node.type.kind, *value));
  }
  return node.op->simplify != nullptr ? node.op->simplify(term) : term;
}

}  // namespace

std::string passes::simplify(Plan& plan, const PlanContext& context) {
  std::size_t identities = 0;
  rewrite(plan, context, [&identities](Term written) {
    const Term ordered = inCanonicalOrder(written), simpler = simplified(ordered);
    identities += simpler != ordered ? 1 : 0;
    return simpler;
  });
  return fmt::format("{} constants and identities folded", identities);
}

}  // namespace voxql
