// Constants, identities and one order for commutative operands. Float arithmetic is never reassociated.
#include <fmt/core.h>

#include <cmath>

#include "ops/primitives.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {
namespace {

/// The operator that gives the same with its two operands exchanged, if there is one.
std::optional<Op> mirrored(Op op) {
  using enum Op;
  switch (op) {
    case less: return greater;
    case greater: return less;
    case lessEqual: return greaterEqual;
    case greaterEqual: return lessEqual;
    case numberLess: return numberGreater;
    case numberGreater: return numberLess;
    case numberLessEqual: return numberGreaterEqual;
    case numberGreaterEqual: return numberLessEqual;
    // clang-format off
    case numberAdd: case numberMultiply: case numberEqual: case numberNotEqual: case boolAnd: case boolOr:
    case maskAnd: case maskOr: case maskXor: case equal: case notEqual: case add: case multiply:
      return op;
    // clang-format on
    default: return std::nullopt;
  }
}

/// Constant images become numbers where the other operand stays an image; then images go first, and older nodes.
Node inCanonicalOrder(const Builder& build, Node node) {
  if (node.arity != 2) return node;
  if (primitive(node.op).role == Role::voxels && build[node[0]].type == build[node[1]].type) {
    const std::size_t side = build.is(node[1], Op::fillImage) ? 1 : 0;
    if (build.is(node[side], Op::fillImage)) node.slots[side] = build[node[side]][0];
  }
  const auto rank = [&build](NodeId id) { return std::pair(build[id].type == Type::number, id); };
  if (const std::optional<Op> mirror = mirrored(node.op); mirror && rank(node[1]) < rank(node[0])) {
    node.op = *mirror;
    std::swap(node.slots[0], node.slots[1]);
  }
  return node;
}

NodeId simplifyLogic(Builder& build, const Node& node) {
  for (const auto& [one, other] : {std::pair(node[0], node[1]), std::pair(node[1], node[0])}) {
    if (const std::optional<double> full = build.filling(one)) {
      if (node.op == Op::maskXor) return *full != 0 ? build.negation(other) : other;
      return (*full != 0) == (node.op == Op::maskAnd) ? other : one;
    }
    if (build.is(one, Op::maskNot) && build[one][0] == other) return build.filledMask(node.op != Op::maskAnd);
  }
  if (node[0] != node[1]) return noNode;
  return node.op == Op::maskXor ? build.filledMask(false) : node[0];
}

NodeId simplifyChoice(std::optional<double> condition, NodeId yes, NodeId no) {
  if (condition) return *condition != 0 ? yes : no;
  return yes == no ? yes : noNode;
}

NodeId simplifyThrough(Builder& build, NodeId target, NodeId via) {
  if (target == via || build.filling(target) == 1 || build.filling(via) == 0) return via;
  return build.filling(target) == 0 ? target : noNode;
}

NodeId applyIdentity(Builder& build, const Node& node) {
  if (primitive(node.op).role == Role::scalar) {
    const std::optional<double> left = build.literal(node[0]), right = build.literal(node.operands().back());
    if (left && right) return build.add(Op::literal, node.type, {}, applyScalar(node.op, *left, *right));
  }
  switch (node.op) {
    case Op::boolNot: return build.is(node[0], Op::boolNot) ? build[node[0]][0] : noNode;
    case Op::maskNot:
      if (const std::optional<double> full = build.filling(node[0])) return build.filledMask(*full == 0);
      return build.is(node[0], Op::maskNot) ? build[node[0]][0] : noNode;
    case Op::maskAnd:
    case Op::maskOr:
    case Op::maskXor: return simplifyLogic(build, node);
    case Op::chooseMask:
    case Op::chooseImage: return simplifyChoice(build.literal(node[0]), node[1], node[2]);
    case Op::overlay: return simplifyChoice(build.filling(node[0]), node[2], node[1]);
    case Op::near:
    case Op::maxvol: return build.is(node[0], Op::fillMask) ? node[0] : noNode;
    case Op::through: return simplifyThrough(build, node[0], node[1]);
    case Op::abs: return build.is(node[0], Op::abs) || build.is(node[0], Op::pdt) ? node[0] : noNode;
    case Op::multiply: return build.literal(node[1]) == 1 ? node[0] : noNode;
    // Adding 0 is no identity: it turns -0 into 0.
    case Op::subtract: return build.literal(node[1]) == 0 && !std::signbit(build[node[1]].value) ? node[0] : noNode;
    default: return noNode;
  }
}

}  // namespace

std::string passes::simplify(Plan& plan, const PlanContext&) {
  std::size_t identities = 0;
  rewrite(plan, [&identities](Builder& build, const Node& written) {
    const Node node = inCanonicalOrder(build, written);
    const NodeId simpler = applyIdentity(build, node);
    identities += simpler != noNode ? 1 : 0;
    return simpler != noNode ? simpler : build.add(node);
  });
  return fmt::format("{} constants and identities folded", identities);
}

}  // namespace voxql
