// A loop's work on numbers, done for all its turns at once. It cannot fail: an item that is missing is NaN, and only
// a choice that does not take it can ask for one.
#include "ops/lists/lists.hpp"

namespace voxql::ops {

static const Operator arithmeticOnColumns{
    .names = "each",
    .signature = "(operator: number, js: numbers, ks: numbers) -> numbers",
    .topic = Topic::internal,
    .help = "The operator at that place in the catalogue, cell by cell.",
    .lower = toList([](const Call& call) {
      std::vector<double> values(call[1].list().size());
      const auto onHost = catalogue()[static_cast<std::size_t>(call[0].value)]->lower.code.onHost;
      std::ranges::transform(call[1].list(), call[2].list(), values.begin(), onHost);
      return columnOf(std::move(values));
    }),
};

Term cellByCell(const Operator& op, Term left, Term right) {
  return arithmeticOnColumns(left.literal(static_cast<double>(placeInCatalogue(op))), left, right);
}

const Operator asColumn{
    .names = "asColumn",
    .signature = "(values: any, length: number) -> numbers",
    .topic = Topic::internal,
    .help = "So many cells of a column, or copies of a number.",
    .lower = toList([](const Call& call) {
      const auto length = static_cast<std::size_t>(call[1].value);
      if (call[0].columns == nullptr) return columnOf(std::vector(length, call[0].value));
      if (call[0].list().size() == length) return call[0].columns->front();
      std::vector<double> values = call[0].list();
      values.resize(length, NAN);
      return columnOf(std::move(values));
    }),
};

const Operator cellsAt{
    .names = "cells",
    .signature = "(column: numbers, indices: numbers) -> numbers",
    .topic = Topic::internal,
    .help = "The cell at each index.",
    .lower = toList([](const Call& call) {
      const std::vector<double>& cells = call[0].list();
      std::vector<double> values = call[1].list();
      for (double& value : values) {
        value = value >= 0 && value < static_cast<double>(cells.size()) ? cells[static_cast<std::size_t>(value)] : NAN;
      }
      return columnOf(std::move(values));
    }),
};

}  // namespace voxql::ops
