#include "cohort/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxql::cohort {

Spread spreadOf(std::vector<double> numbers) {
  const std::size_t count = numbers.size();
  if (count == 0) return {};
  std::ranges::sort(numbers);
  const long double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0L) / count;
  long double squares = 0;
  for (const double number : numbers) squares += (number - mean) * (number - mean);
  return {.count = count,
          .mean = static_cast<double>(mean),
          .deviation = count < 2 ? Spread::none : static_cast<double>(std::sqrt(squares / (count - 1))),
          .median = std::midpoint(numbers[(count - 1) / 2], numbers[count / 2]),
          .min = numbers.front(),
          .max = numbers.back()};
}

double numberIn(const Cell& cell) {
  if (!cell) return Spread::none;
  if (const auto* truth = std::get_if<bool>(&*cell)) return *truth ? 1 : 0;
  const auto* number = std::get_if<double>(&*cell);
  return number != nullptr ? *number : Spread::none;
}

std::optional<Peak> peakOf(const std::vector<double>& values) {
  std::optional<Peak> peak;
  for (std::size_t point = 0; point < values.size(); ++point) {
    if (!std::isnan(values[point]) && (!peak || values[point] > peak->value)) peak = {point, values[point]};
  }
  return peak;
}

std::optional<Peak> bestPoint(const TableLayout& layout, const CaseResult& result, std::size_t place) {
  std::vector<double> values(result.rows.size());
  std::ranges::transform(result.rows, values.begin(),
                         [&](const Row& row) { return numberIn(layout.labelCells(row)[place]); });
  return peakOf(values);
}

Tally::Tally(const TableLayout& layout)
    : layout_(layout),
      numbers_(layout.labelColumns().size()),
      means_(numbers_.size(), std::vector<Mean>(layout.points().size())) {}

void Tally::add(const CaseResult& result) {
  for (std::size_t point = 0; point < result.rows.size(); ++point) {
    const std::vector<Cell> cells = layout_.labelCells(result.rows[point]);
    for (std::size_t place = 0; place < cells.size(); ++place) {
      const double number = numberIn(cells[place]);
      if (!std::isfinite(number)) continue;
      numbers_[place].push_back(number);
      means_[place][point].sum += number;
      ++means_[place][point].count;
    }
  }
}

std::optional<Peak> Tally::bestMean(std::size_t place) const {
  std::vector<double> values(means_[place].size());
  std::ranges::transform(means_[place], values.begin(), &Mean::value);
  return peakOf(values);
}

}  // namespace voxql::cohort
