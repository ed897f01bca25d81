#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cohort/summary.hpp"

namespace voxql::cohort {

struct MergeOptions {
  std::filesystem::path out;
  /// If empty, the shards' own.
  std::string best;
  bool page = true;
};

/// Makes the folder that a run without shards would have. Throws Error, before anything is written, naming each
/// shard that is missing, repeated, unfinished or from another run.
Summary mergeShards(const std::vector<std::filesystem::path>& folders, const MergeOptions& options);

}  // namespace voxql::cohort
