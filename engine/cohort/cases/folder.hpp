#pragma once

#include <filesystem>
#include <vector>

#include "cohort/cases/job_keys.hpp"

namespace voxql::cohort {

/// A case for each subfolder or each image of `folder`, but for those that hold results, as `out` will. Throws Error.
std::vector<Case> folderCases(const std::filesystem::path& folder, const std::filesystem::path& out,
                              const JobKeys& keys);

}  // namespace voxql::cohort
