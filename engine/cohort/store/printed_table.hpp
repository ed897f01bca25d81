#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "voxql/report.hpp"

namespace voxql::cohort {

/// A table that a case printed at one point. Its rows stay one text, so that a record with a million is read quickly.
struct PrintedTable {
  static PrintedTable of(std::string label, const Compound& table);

  std::size_t size() const;
  /// Visits the first `most` rows. This and the next throw Error if they are damaged.
  void forEachRow(std::size_t most, const std::function<void(const std::vector<Value>&)>& visit) const;
  /// The rows as CSV, each behind `start`.
  std::string csvLines(std::string_view start) const;

  std::string label;
  std::vector<std::string> columns;
  std::vector<std::string> strings;
  /// A line for each, as in a CSV file, but that a string is "#" and its place in `strings`.
  std::string rows;
};

}  // namespace voxql::cohort
