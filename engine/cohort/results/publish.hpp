#pragma once

#include <filesystem>

#include "cohort/results/summary.hpp"
#include "cohort/store/journal.hpp"

namespace voxql::cohort {

/// Writes the tables, the summary and the page from the records of the manifest's cases, and marks the folder as
/// complete. With `page`, every preview must be there. Throws Error.
Summary publishFolder(const std::filesystem::path& out, Manifest manifest, Journal& journal, bool page);

}  // namespace voxql::cohort
