#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

extern const Operator maskXor, boolAnd, boolOr, boolNot;

static Term simplifyLogic(Term term) {
  for (const auto& [one, other] : {std::pair(term[0], term[1]), std::pair(term[1], term[0])}) {
    if (const std::optional<double> full = filling(one)) {
      if (term.is(maskXor)) return *full != 0 ? negation(other) : other;
      return (*full != 0) == term.is(maskAnd) ? other : one;
    }
    if (one.is(maskNot) && one[0] == other) return filledMask(term, !term.is(maskAnd));
  }
  if (term[0] != term[1]) return term;
  return term.is(maskXor) ? filledMask(term, false) : term[0];
}

const Operator fillMask{
    .names = "bconstant",
    .signature = "(t: bool) -> mask",
    .topic = Topic::logic,
    .help = "Every voxel if t is true, else none.",
    .lower = formulaPart(Role::words, "{0}"),
};

const Operator border{
    .names = "border",
    .signature = "() -> mask",
    .topic = Topic::logic,
    .help = "The voxels that are first or last along some axis.",
    .lower = formulaPart(Role::words, "BORDER(grid)"),
};

const Operator maskAnd{
    .names = "and &",
    .signature = "(a: mask, b: mask) -> mask",
    .topic = Topic::logic,
    .help = "The voxels in both.",
    .mirror = &maskAnd,
    .simplify = simplifyLogic,
    .lower = formulaPart(Role::words, "{0} & {1}"),
};

const Operator maskOr{
    .names = "or |",
    .signature = "(a: mask, b: mask) -> mask",
    .topic = Topic::logic,
    .help = "The voxels in either.",
    .mirror = &maskOr,
    .simplify = simplifyLogic,
    .lower = formulaPart(Role::words, "{0} | {1}"),
};

const Operator maskXor{
    .names = "xor",
    .signature = "(a: mask, b: mask) -> mask",
    .topic = Topic::logic,
    .help = "The voxels in exactly one.",
    .mirror = &maskXor,
    .simplify = simplifyLogic,
    .lower = formulaPart(Role::words, "{0} ^ {1}"),
};

const Operator maskNot{
    .names = "not !",
    .signature = "(a: mask) -> mask",
    .topic = Topic::logic,
    .help = "The voxels outside a.",
    .simplify =
        [](Term term) { return filling(term[0]) ? filledMask(term, filling(term[0]) == 0) : negation(term[0]); },
    .lower = formulaPart(Role::words, "~{0}"),
};

const Operator boolAnd{
    .names = ".&.",
    .signature = "(s: bool, t: bool) -> bool",
    .topic = Topic::logic,
    .help = "Whether both hold.",
    .mirror = &boolAnd,
    .lower = arithmetic({.onNumbers = "is_zero({0}) ? {0} : {1}", .onHost = [](double s, double t) { return s * t; }}),
};

const Operator boolOr{
    .names = ".|.",
    .signature = "(s: bool, t: bool) -> bool",
    .topic = Topic::logic,
    .help = "Whether either holds.",
    .mirror = &boolOr,
    .lower = arithmetic(
        {.onNumbers = "is_zero({0}) ? {1} : {0}", .onHost = [](double s, double t) { return std::max(s, t); }}),
};

const Operator boolNot{
    .names = "!.",
    .signature = "(t: bool) -> bool",
    .topic = Topic::logic,
    .help = "Whether t is false.",
    .simplify = [](Term term) { return term[0].is(boolNot) ? term[0][0] : term; },
    .lower = arithmetic({.onNumbers = "truth_of(is_zero({0}))", .onHost = [](double t, double) { return 1 - t; }}),
};

}  // namespace voxql::ops
