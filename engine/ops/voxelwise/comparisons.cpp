#include <functional>

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

extern const Operator greater, greaterEqual, notEqual;

constexpr Signature comparing = "(p: number|image, q: number|image) -> bool|mask";

template <typename Relation>
static double holds(double p, double q) {
  return Relation()(p, q) ? 1 : 0;
}

const Operator less{
    .names = "<",
    .dotted = "<",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p is below q.",
    .mirror = &greater,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} < {1})", "{0} < {1}", holds<std::less<>>}),
};

const Operator lessEqual{
    .names = "<=",
    .dotted = "<=",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p is at most q.",
    .mirror = &greaterEqual,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} <= {1})", "{0} <= {1}", holds<std::less_equal<>>}),
};

const Operator greater{
    .names = ">",
    .dotted = ">",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p is above q.",
    .mirror = &less,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} > {1})", "{0} > {1}", holds<std::greater<>>}),
};

const Operator greaterEqual{
    .names = ">=",
    .dotted = ">=",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p is at least q.",
    .mirror = &lessEqual,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} >= {1})", "{0} >= {1}", holds<std::greater_equal<>>}),
};

const Operator equal{
    .names = "==",
    .dotted = "=",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p is equal to q.",
    .mirror = &equal,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} == {1})", "{0} == {1}", holds<std::equal_to<>>}),
};

const Operator notEqual{
    .names = "!=",
    .signature = comparing,
    .topic = Topic::comparison,
    .help = "Whether, or where, p differs from q.",
    .mirror = &notEqual,
    .isComparison = true,
    .lower = arithmetic({"pack_bits({0} != {1})", "{0} != {1}", holds<std::not_equal_to<>>}),
};

}  // namespace voxql::ops
