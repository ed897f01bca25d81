#pragma once

#include <filesystem>
#include <vector>

#include "cohort/results/summary.hpp"

namespace voxql::cohort {

/// Makes the folder that a run without shards would have. Throws Error, before anything is written, naming each
/// shard that is missing, repeated, unfinished or from another run, or a file that would replace an input.
/// If `best` has no label, the shards' own counts.
Summary mergeShards(const std::vector<std::filesystem::path>& folders, const std::filesystem::path& out,
                    const Criterion& best, bool page);

}  // namespace voxql::cohort
