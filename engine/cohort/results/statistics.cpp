#include "cohort/results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxql::cohort {
namespace {

template <typename Items, typename ValueOf>
std::optional<Peak> peakOf(const Items& items, bool lowest, ValueOf valueOf) {
  std::optional<Peak> peak;
  for (std::size_t point = 0; point < items.size(); ++point) {
    const double value = valueOf(items[point]);
    if (!std::isnan(value) && (!peak || (lowest ? value < peak->value : value > peak->value))) peak = {point, value};
  }
  return peak;
}

}  // namespace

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

std::optional<Peak> bestPoint(const TableLayout& layout, const CaseResult& result, const Criterion& best) {
  const std::optional<std::size_t> place = layout.findLabel(best);
  if (!place) return std::nullopt;
  return peakOf(result.rows, best.lowest, [&](const auto& row) { return numberIn(layout.labelCells(row)[*place]); });
}

std::optional<Peak> bestMean(const std::vector<Spread>& points, const Criterion& best) {
  const std::size_t most = std::ranges::max(points, {}, &Spread::count).count;
  return peakOf(points, best.lowest, [most](const Spread& at) { return at.count == most ? at.mean : Spread::none; });
}

}  // namespace voxql::cohort
