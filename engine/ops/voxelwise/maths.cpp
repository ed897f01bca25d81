#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

constexpr Signature ofOneValue = "(p: number|image) -> number|image";
constexpr Signature ofTwoValues = "(p: number|image, q: number|image) -> number|image";

const Operator opposite{
    .names = "-",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "As a prefix, p with its sign changed.",
    .lower = arithmetic({"-{0}", "negated({0})", [](double p, double) { return -p; }}),
};

const Operator abs{
    .names = "abs",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "The absolute value.",
    .isNeverNegative = true,
    .simplify = [](Term term) { return term[0].node().op->isNeverNegative ? term[0] : term; },
    .lower = arithmetic({"fabs({0})", "absolute({0})", [](double p, double) { return std::abs(p); }}),
};

const Operator roundDown{
    .names = "floor",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "The greatest whole number that is at most p.",
    .lower = arithmetic({"floor({0})", "whole_below({0})", [](double p, double) { return std::floor(p); }}),
};

const Operator roundToNearest{
    .names = "round",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "The nearest whole number; a half goes to the even side.",
    .lower = arithmetic({"rint({0})", "nearest_whole({0})", [](double p, double) { return std::nearbyint(p); }}),
};

const Operator squareRoot{
    .names = "sqrt",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "The square root; NaN below 0.",
    .lower = arithmetic({"exact_root_each({0})", "square_root({0})", [](double p, double) { return std::sqrt(p); }}),
};

// fmin and fmax may keep either of two zeros, so these two choose for themselves.
const Operator lesserOfTwo{
    .names = "min",
    .signature = ofTwoValues,
    .topic = Topic::arithmetic,
    .help = "The lesser, ignoring NaN; -0 counts as below 0.",
    .mirror = &lesserOfTwo,
    .lower = arithmetic({
        "select({1}, {0}, isnan({1}) | ({0} < {1}) | (({0} == {1}) & signbit({0})))",
        "is_nan({1}) || is_less({0}, {1}) || (is_equal({0}, {1}) && has_minus({0})) ? {0} : {1}",
        [](double p, double q) { return std::isnan(q) || p < q || (p == q && std::signbit(p)) ? p : q; },
    }),
};

const Operator greaterOfTwo{
    .names = "max",
    .signature = ofTwoValues,
    .topic = Topic::arithmetic,
    .help = "The greater, ignoring NaN; 0 counts as above -0.",
    .mirror = &greaterOfTwo,
    .lower = arithmetic({
        "select({1}, {0}, isnan({1}) | ({0} > {1}) | (({0} == {1}) & signbit({1})))",
        "is_nan({1}) || is_less({1}, {0}) || (is_equal({0}, {1}) && has_minus({1})) ? {0} : {1}",
        [](double p, double q) { return std::isnan(q) || p > q || (p == q && std::signbit(q)) ? p : q; },
    }),
};

// Devices' own forms of the rest differ in their last bits. So voxels get ours, and the host computes numbers.
constexpr std::string_view exponentials = "voxelwise/exponentials";

const Operator exponential{
    .names = "exp",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "e to the power p.",
    .lower = arithmetic({"portable_exp({0})", {}, [](double p, double) { return std::exp(p); }, exponentials}),
};

const Operator logarithm{
    .names = "log",
    .signature = ofOneValue,
    .topic = Topic::arithmetic,
    .help = "The natural logarithm; minus infinity at 0, and NaN below.",
    .lower = arithmetic({"portable_log({0})", {}, [](double p, double) { return std::log(p); }, exponentials}),
};

const Operator raisedTo{
    .names = "pow",
    .signature = ofTwoValues,
    .topic = Topic::arithmetic,
    .help = "p to the power q; NaN for a negative p unless q is whole.",
    .lower =
        arithmetic({"portable_pow({0}, {1})", {}, [](double p, double q) { return std::pow(p, q); }, exponentials}),
};

}  // namespace voxql::ops
