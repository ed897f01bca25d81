#pragma once

#include <filesystem>
#include <vector>

#include "cohort/cases/cohort.hpp"
#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// The absolute path of each of outline.loads, which `options` gave for `item`. One from a table's cells is relative
/// to the table.
std::vector<std::filesystem::path> inputPaths(const Job& job, const Case& item, RunOptions options,
                                              const Outline& outline);

/// Gives a fault to each case of the shard that would save over a file that the cohort reads, in any of its shards.
/// Throws Error if a printed table would replace one, and with `withResults`, if results.csv, the summary or the page
/// would.
void protectInputs(Cohort& cohort, Shard shard, bool withResults);

}  // namespace voxql::cohort
