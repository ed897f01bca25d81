#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cohort/manifest.hpp"
#include "cohort/statistics.hpp"
#include "cohort/table.hpp"

namespace voxql::cohort {

/// What is kept of a case once its rows are in the table.
struct CaseSummary {
  struct Failure {
    /// None if all points failed for the same cause.
    std::optional<std::size_t> point;
    std::string error;
  };

  std::string name;
  std::string folder;
  std::vector<InputFile> inputs;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
  std::optional<Peak> best;
};

struct Summary {
  struct Label {
    std::string column;
    Spread spread;
    /// Over the cases, for each point.
    std::vector<Mean> means;
  };

  Manifest manifest;
  std::vector<Point> points;
  std::vector<Label> labels;
  std::vector<CaseSummary> cases;
  /// The place in `labels` of the one that `--best` names, and the point with its highest mean.
  std::optional<std::size_t> bestLabel;
  std::optional<Peak> bestMean;

  std::size_t failedCases() const;
  /// The text of summary.json.
  std::string toJson() const;
};

/// For the page: a row's label cells, then its error, as a JSON array.
std::string rowJson(const TableLayout& layout, const Row& row);
/// For the page: all that it shows but the rows and the images.
std::string overviewJson(const Summary& summary, const TableLayout& layout);

}  // namespace voxql::cohort
