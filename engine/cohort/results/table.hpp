#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cohort/store/records.hpp"
#include "report/csv.hpp"

namespace voxql::cohort {

/// A swept value as the table has it: a number or a bool where it reads as one.
Value sweptValue(const std::string& text);

/// Gives the columns of one CSV file different names.
class ColumnNames {
 public:
  explicit ColumnNames(std::set<std::string> reserved) : taken_(std::move(reserved)) {}
  /// `name`, with ".2", ".3" and so on if that is taken.
  std::string claim(const std::string& name);

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> suffixes_;
};

/// The columns of results.csv: `case`, the kept ones, the swept names, the labels, `status` and `error`.
/// Give every result to addLabels(), in the order of the cases, before asking for anything.
class TableLayout {
 public:
  TableLayout(const std::vector<std::string>& keep, const std::vector<Sweep>& sweeps);

  void addLabels(const CaseResult& result);

  const std::vector<SweepPoint>& points() const { return points_; }
  /// With their suffixes, and without the `'` that guards text in the CSV file.
  std::vector<std::string> columns() const;
  const std::vector<std::string>& labelColumns() const { return labelColumns_; }
  /// The place in labelColumns() of the column that `best` names, or else of the first with that label.
  std::optional<std::size_t> findLabel(const Criterion& best) const;
  /// Throws Error, listing the labels, if `best` has one that is not found.
  void requireLabel(const Criterion& best) const;

  /// One cell for each of columns() past the kept ones.
  std::vector<Cell> pointCells(const CaseResult& result, std::size_t point) const;
  /// One cell for each of labelColumns().
  std::vector<Cell> labelCells(const PointResult& row) const;
  /// A line for each point.
  std::string csvRows(const CaseResult& result) const;

 private:
  std::vector<SweepPoint> points_;
  ColumnNames names_{{"case", "status", "error"}};
  std::vector<std::string> leadingColumns_{"case"};
  std::vector<std::string> labelColumns_;
  /// By a label, and how often it was printed before in its row.
  std::map<std::pair<std::string, std::size_t>, std::size_t> places_;
};

}  // namespace voxql::cohort
