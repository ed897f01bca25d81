#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cohort/result.hpp"
#include "cohort/sweep.hpp"

namespace voxql::cohort {

/// None for an empty cell.
using Cell = std::optional<Value>;

/// A swept value as the table has it: a number or a bool where it reads as one.
Value sweptValue(const std::string& text);

/// The columns of results.csv: `case`, the swept names, the labels, `status` and `error`.
/// Give every result to addLabels(), in the order of the cases, before asking for anything.
class TableLayout {
 public:
  explicit TableLayout(const std::vector<Sweep>& sweeps);

  void addLabels(const CaseResult& result);

  const std::vector<Point>& points() const { return points_; }
  /// With their suffixes, and without the `'` that guards text in the CSV file.
  std::vector<std::string> columns() const;
  const std::vector<std::string>& labelColumns() const { return labelColumns_; }
  /// The place in labelColumns() of the column with this name, or else of the first with this label.
  std::optional<std::size_t> findLabel(const std::string& name) const;

  /// One cell for each of columns().
  std::vector<Cell> cells(const CaseResult& result, std::size_t point) const;
  /// One cell for each of labelColumns().
  std::vector<Cell> labelCells(const Row& row) const;

  std::string csvHeader() const;
  /// A line for each point.
  std::string csvRows(const CaseResult& result) const;

 private:
  std::string claimColumn(const std::string& name);

  std::vector<Point> points_;
  std::set<std::string> taken_{"case", "status", "error"};
  std::vector<std::string> sweptColumns_;
  std::vector<std::string> labelColumns_;
  /// By a label, and how often it was printed before in its row.
  std::map<std::pair<std::string, std::size_t>, std::size_t> places_;
};

/// The text of results.csv for these results, which are in the order of the cases.
std::string tableCsv(const std::vector<Sweep>& sweeps, const std::vector<CaseResult>& results);

}  // namespace voxql::cohort
