#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cohort/job.hpp"

namespace voxql::cohort {

/// Plain data, so that a case can be sent to another process.
struct Case {
  std::string name;
  /// Its folder under OUT, which no other case of the cohort has.
  std::string folder;
  /// $NAME, $INPUTDIR, $FILE or the cells of its row; never $OUTPUTDIR.
  TextMap settings;
  /// For a row of a table, the absolute folder that the paths in its cells are relative to; else empty.
  std::filesystem::path base;
  /// Why it cannot be run, if that is known already.
  std::string fault;
};

/// The cases of a folder or a CSV file, in the order of the results. Throws Error, also if there is none.
/// `job` tells which $KEYs are wanted, and which folder holds results and so is no case.
std::vector<Case> findCases(const std::filesystem::path& source, const Job& job);

/// For cases from elsewhere: names those without a name by their number, and sets $NAME and each `folder`.
void nameCases(std::vector<Case>& cases);

}  // namespace voxql::cohort
