#include "ops/primitives.hpp"

#include "core/limits.hpp"
#include "ops/operator.hpp"

namespace voxql {
namespace {

using Kind = ArgumentRule::Kind;
constexpr ArgumentRule none{};
constexpr ArgumentRule binCount{Kind::wholePositive, limits::bins};
// VoxLogicA's operators drop the fraction, and its users' files may rely on that.
constexpr ArgumentRule roundedBinCount{Kind::atLeastOne, limits::bins};
constexpr ArgumentRule boxRadius{Kind::whole, limits::filterRadius};

constexpr Primitive scalarRow(Op op) { return {op, lower::numberOperation, Role::scalar}; }
constexpr Primitive wordsRow(Op op, std::string_view code) { return {op, lower::storeFormula, Role::words, code}; }
constexpr Primitive voxelsRow(Op op, std::string_view code) { return {op, lower::storeFormula, Role::voxels, code}; }

// Leaves, and the operators that the pass "resolve" replaces, have no row.
constexpr Primitive primitiveRows[] = {
    scalarRow(Op::numberAdd),
    scalarRow(Op::numberSubtract),
    scalarRow(Op::numberMultiply),
    scalarRow(Op::numberDivide),
    scalarRow(Op::numberLess),
    scalarRow(Op::numberLessEqual),
    scalarRow(Op::numberGreater),
    scalarRow(Op::numberGreaterEqual),
    scalarRow(Op::numberEqual),
    scalarRow(Op::numberNotEqual),
    scalarRow(Op::boolAnd),
    scalarRow(Op::boolOr),
    scalarRow(Op::boolNot),

    wordsRow(Op::fillMask, "{0}"),
    wordsRow(Op::border, "BORDER"),
    wordsRow(Op::maskAnd, "{0} & {1}"),
    wordsRow(Op::maskOr, "{0} | {1}"),
    wordsRow(Op::maskXor, "{0} ^ {1}"),
    wordsRow(Op::maskNot, "~{0}"),
    wordsRow(Op::chooseMask, "({0} & {1}) | (~{0} & {2})"),
    {Op::near, lower::storeFormula, Role::near},

    voxelsRow(Op::less, "pack_bits({0} < {1})"),
    voxelsRow(Op::lessEqual, "pack_bits({0} <= {1})"),
    voxelsRow(Op::greater, "pack_bits({0} > {1})"),
    voxelsRow(Op::greaterEqual, "pack_bits({0} >= {1})"),
    voxelsRow(Op::equal, "pack_bits({0} == {1})"),
    voxelsRow(Op::notEqual, "pack_bits({0} != {1})"),
    voxelsRow(Op::fillImage, "{0}"),
    voxelsRow(Op::x, "x_of(grid, at)"),
    voxelsRow(Op::y, "(float)place_of(grid, at / 4).y"),
    voxelsRow(Op::z, "(float)place_of(grid, at / 4).z"),
    voxelsRow(Op::add, "{0} + {1}"),
    voxelsRow(Op::subtract, "{0} - {1}"),
    voxelsRow(Op::multiply, "{0} * {1}"),
    voxelsRow(Op::divide, "guarded_divide({0}, {1})"),
    voxelsRow(Op::abs, "fabs({0})"),
    voxelsRow(Op::overlay, "select({1}, {2}, unpack_bits({0}))"),
    voxelsRow(Op::chooseImage, "{0} ? {1} : {2}"),

    {Op::volume, lower::volume, Role::reduction},
    {Op::sum, lower::sum, Role::reduction},
    {Op::avg, lower::sum, Role::reduction},
    {Op::deviation, lower::deviation, Role::reduction},
    {Op::min, lower::extreme, Role::reduction},
    {Op::max, lower::extreme, Role::reduction},
    {Op::range, lower::range, Role::reduction},
    {Op::rangeMin, lower::extreme},
    {Op::rangeMax, lower::extreme},

    {Op::label, lower::label},
    {Op::through, lower::through},
    {Op::lcc, lower::lcc},
    {Op::components, lower::components},
    {Op::maxvol, lower::maxvol},
    {Op::componentVolume, lower::componentVolume},

    {Op::dt, lower::dt},
    {Op::pdt, lower::pdt},
    {Op::closedBall, lower::ball, Role::ball, {}, {none, {Kind::any}}},
    {Op::openBall, lower::ball, Role::ball, {}, {none, {Kind::any}}},
    {Op::hausdorff, lower::hausdorff, Role::opaque, {}, {none, none, {Kind::percent}}},

    {Op::histogram, lower::histogram, Role::reduction, {}, {none, none, none, none, binCount}},
    {Op::otsu, lower::otsu, Role::opaque, {}, {none, none, roundedBinCount}},
    {Op::percentiles, lower::percentiles},
    {Op::crossCorrelation,
     lower::crossCorrelation,
     Role::opaque,
     {},
     {ArgumentRule{Kind::notNegative}, none, none, none, none, none, roundedBinCount}},
    {Op::argmax, lower::bestVoxel, Role::reduction},
    {Op::argmin, lower::bestVoxel, Role::reduction},

    {Op::median, lower::median, Role::opaque, {}, {none, {Kind::whole, limits::medianRadius}}, true},
    {Op::meanFilter, lower::meanFilter, Role::opaque, {}, {none, boxRadius}},
    {Op::minFilter, lower::extremeFilter, Role::opaque, {}, {none, boxRadius}, true},
    {Op::maxFilter, lower::extremeFilter, Role::opaque, {}, {none, boxRadius}, true},
    {Op::gaussian, lower::gaussian, Role::opaque, {}, {none, {Kind::positive}}},
    {Op::gradient, lower::gradient},
    {Op::haar, lower::haar},
    {Op::ihaar, lower::haar},
    {Op::neighbours, lower::neighbours},
    {Op::life, lower::life, Role::opaque, {}, {none, {Kind::whole, limits::lifeSteps}}},
};

}  // namespace

const Primitive& primitive(Op op) {
  static const auto byOp = [] {
    std::array<Primitive, 256> table{};
    for (const Primitive& row : primitiveRows) table[static_cast<std::size_t>(row.op)] = row;
    return table;
  }();
  return byOp[static_cast<std::size_t>(op)];
}

double applyScalar(Op op, double left, double right) {
  switch (op) {
    case Op::numberAdd: return left + right;
    case Op::numberSubtract: return left - right;
    case Op::numberMultiply: return left * right;
    case Op::numberDivide: return left / right;
    case Op::numberLess: return left < right;
    case Op::numberLessEqual: return left <= right;
    case Op::numberGreater: return left > right;
    case Op::numberGreaterEqual: return left >= right;
    case Op::numberEqual: return left == right;
    case Op::numberNotEqual: return left != right;
    case Op::boolAnd: return left != 0 && right != 0;
    case Op::boolOr: return left != 0 || right != 0;
    default: return left == 0;
  }
}

}  // namespace voxql
