#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cohort/results/statistics.hpp"
#include "cohort/results/table_files.hpp"
#include "report/json_values.hpp"

namespace voxql::cohort {

struct CaseFailure {
  /// None if all points failed for the same cause.
  std::optional<std::size_t> point;
  std::string error;
};

/// What is kept of a case once its rows are in the table. It has none of them.
struct CaseSummary : CaseResult {
  std::vector<CaseFailure> failures;
  std::optional<Peak> best;
};

struct LabelSummary {
  std::string column;
  /// Over all rows, and over the cases at each point.
  Spread pooled;
  std::vector<Spread> points;
};

struct Summary {
  Manifest manifest;
  std::vector<SweepPoint> points;
  std::vector<LabelSummary> labels;
  std::vector<CaseSummary> cases;
  /// The place in `labels` of the one that `--best` names, and the point with its best mean.
  std::optional<std::size_t> bestLabel;
  std::optional<Peak> bestMean;
  std::vector<TableFile> tables;

  std::size_t failedCases() const;
  /// The text of summary.json.
  std::string toJson() const;
};

/// For the page: the first rows of a table that was printed at this point.
Json excerptJson(const PrintedTable& table, std::size_t point);
/// For the page: a row's label cells, then its error, as a JSON array.
std::string rowJson(const TableLayout& layout, const PointResult& row);
/// For the page: all that it shows but the rows and the images.
std::string overviewJson(const Summary& summary, const TableLayout& layout);

}  // namespace voxql::cohort
