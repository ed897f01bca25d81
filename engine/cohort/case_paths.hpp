#pragma once

#include <filesystem>
#include <vector>

#include "cohort/cases.hpp"
#include "cohort/job.hpp"
#include "voxql/session.hpp"

namespace voxql::cohort {

/// $OUTPUTDIR. It is absolute, so that a path that starts with it is not put under it again.
std::filesystem::path outputFolder(const Job& job, const Case& item, const Point& point);

/// The options that run `item` at `points`.
RunOptions optionsFor(const Job& job, const Case& item, std::span<const Point> points);

/// The absolute path of each of outline.loads, those from a table's cells being relative to the table.
std::vector<std::filesystem::path> inputPaths(const Job& job, const Case& item, const Point& point,
                                              const Outline& outline);

/// `path` without "." and "..". Throws Error unless it lies in `folder`.
std::filesystem::path confinedTo(const std::filesystem::path& folder, const std::filesystem::path& path);

}  // namespace voxql::cohort
