#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cohort/cases/case_table.hpp"

namespace voxql::cohort {

/// A job with its imports read, and the cases that it is sound for.
struct Cohort {
  Job job;
  /// In the order of the results.
  std::vector<Case> cases;
  /// The folder or the table that they came from, if any.
  std::filesystem::path source;
  /// The keys of job.imports, in the order in which they were read.
  std::vector<std::filesystem::path> imports;
  /// That of a case that passed.
  Outline outline;
  /// About the specification, the options and the table. No case repeats them.
  WarningSet warnings;
};

/// Gives cases that may lack a name, and have no folder yet. It is called again if their imports bring further keys.
using CaseFinder = std::function<std::vector<Case>(const JobKeys&, WarningSet&)>;

/// These need no device. They throw Error if there is no case, and for a fault that none can escape.
Cohort gatherCohort(Job job, const CaseFinder& find);
Cohort gatherCohort(const Job& job, const std::filesystem::path& folderOrTable);

}  // namespace voxql::cohort
