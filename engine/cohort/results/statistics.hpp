#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "cohort/results/table.hpp"

namespace voxql::cohort {

/// Of the finite numbers in a column, a bool counting as 0 or 1. What they are too few for is NaN.
struct Spread {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::size_t count = 0;
  double mean = none;
  /// With count - 1 as the divisor.
  double deviation = none;
  double median = none;
  double min = none;
  double max = none;
};

Spread spreadOf(std::vector<double> numbers);

/// A number or a bool as a number; NaN for any other cell.
double numberIn(const Cell& cell);

struct Peak {
  std::size_t point = 0;
  double value = 0;
};

/// The first point at which this case has its best value, passing over NaN.
std::optional<Peak> bestPoint(const TableLayout& layout, const CaseResult& result, const Criterion& best);

/// The first point with the best mean, of those with a number in the most cases. Else a point could win by having
/// no score where a case is hard.
std::optional<Peak> bestMean(const std::vector<Spread>& points, const Criterion& best);

}  // namespace voxql::cohort
