#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cohort/cases/job_keys.hpp"

namespace voxql::cohort {

using WarningSet = std::set<std::string>;

/// The columns of a table that a job uses.
class UsedColumns {
 public:
  /// Throws Error for a used title that repeats, and for a kept one that is missing.
  UsedColumns(const std::vector<std::string>& titles, const JobKeys& keys, WarningSet& warnings);

  /// Asks for no cell of an unused column.
  Case caseOf(const std::filesystem::path& base, const std::function<std::string(std::size_t column)>& cellAt) const;

  /// The column of every key that the table could set, used or not.
  std::map<std::string, std::size_t> everyKey(const std::vector<std::string>& titles) const;

 private:
  /// The keys that each column sets.
  std::map<std::size_t, std::set<std::string>> keys_;
  std::vector<std::size_t> kept_;
};

/// Visits the keys of Case::row in order, each with its cell.
void forEachCell(const Case& item, const std::function<void(const std::string&, std::string_view)>& visit);

/// Throws Error.
std::string readTableText(const std::filesystem::path& path);

/// A case for each row of the CSV file at `path`, which has this text. Throws Error.
std::vector<Case> tableCases(std::string_view text, const std::filesystem::path& path, const JobKeys& keys,
                             WarningSet& warnings);

}  // namespace voxql::cohort
