#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

extern const Operator near;

constexpr double allNeighbours = 26;

/// The expansion of an operator's form without the last argument n, so that passes meet only the form with it.
template <const Operator& FormWithN>
Term withAllNeighbours(Term term) {
  std::vector<Term> operands = term.operands();
  operands.push_back(term.literal(allNeighbours));
  return FormWithN(operands);
}

/// Whether the last operand is a constant n, and a good one. An identity that dropped any other could hide an error.
inline bool hasSoundConnectivity(const Term term) {
  const std::size_t last = term.node().operands.size() - 1;
  return term.node().op->admits(last, term[last].constant());
}

}  // namespace voxql::ops
