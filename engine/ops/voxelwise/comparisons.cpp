#include <functional>

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

template <typename Relation>
static Operator comparison(std::string_view name, std::string_view dotted, const Operator& mirror,
                           std::string_view help, std::string_view onVoxels, std::string_view onNumbers) {
  return {
      .names = name,
      .dotted = dotted,
      .signature = "(p: number|image, q: number|image) -> bool|mask",
      .topic = Topic::comparison,
      .help = help,
      .mirror = &mirror,
      .isComparison = true,
      .lower = arithmetic({onVoxels, onNumbers, [](double p, double q) { return Relation()(p, q) ? 1.0 : 0.0; }}),
  };
}

extern const Operator greater, greaterEqual;

const Operator less = comparison<std::less<>>("<", "<", greater, "Whether, or where, p is below q.",
                                              "pack_bits({0} < {1})", "truth_of(is_less({0}, {1}))");
const Operator lessEqual = comparison<std::less_equal<>>("<=", "<=", greaterEqual, "Whether, or where, p is at most q.",
                                                         "pack_bits({0} <= {1})", "truth_of(is_at_most({0}, {1}))");
const Operator greater = comparison<std::greater<>>(">", ">", less, "Whether, or where, p is above q.",
                                                    "pack_bits({0} > {1})", "truth_of(is_less({1}, {0}))");
const Operator greaterEqual =
    comparison<std::greater_equal<>>(">=", ">=", lessEqual, "Whether, or where, p is at least q.",
                                     "pack_bits({0} >= {1})", "truth_of(is_at_most({1}, {0}))");
const Operator equal = comparison<std::equal_to<>>("==", "=", equal, "Whether, or where, p is equal to q.",
                                                   "pack_bits({0} == {1})", "truth_of(is_equal({0}, {1}))");
const Operator notEqual = comparison<std::not_equal_to<>>("!=", "", notEqual, "Whether, or where, p differs from q.",
                                                          "pack_bits({0} != {1})", "truth_of(!is_equal({0}, {1}))");

}  // namespace voxql::ops
