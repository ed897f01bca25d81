#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cohort/table.hpp"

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

struct Mean {
  long double sum = 0;
  std::size_t count = 0;

  double value() const { return count == 0 ? Spread::none : static_cast<double>(sum / count); }
};

struct Peak {
  std::size_t point = 0;
  double value = 0;
};

/// The first of the highest, passing over NaN.
std::optional<Peak> peakOf(const std::vector<double>& values);

/// The point at which this case has its highest value in the label column at `place`.
std::optional<Peak> bestPoint(const TableLayout& layout, const CaseResult& result, std::size_t place);

/// The numbers of a table, taken a case at a time.
class Tally {
 public:
  /// `layout` has all its labels, and must outlive the tally.
  explicit Tally(const TableLayout& layout);

  void add(const CaseResult& result);

  /// Each takes the place of a label column.
  Spread spread(std::size_t place) const { return spreadOf(numbers_[place]); }
  /// Over the cases, for each point.
  const std::vector<Mean>& means(std::size_t place) const { return means_[place]; }
  std::optional<Peak> bestMean(std::size_t place) const;

 private:
  const TableLayout& layout_;
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<Mean>> means_;
};

}  // namespace voxql::cohort
