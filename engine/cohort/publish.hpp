#pragma once

#include <filesystem>

#include "cohort/store.hpp"
#include "cohort/summary.hpp"

namespace voxql::cohort {

/// Writes the table, the summary and the page from the records of the manifest's cases, and marks the folder as
/// complete. With `page`, every preview must be there. Throws Error.
Summary publishFolder(const std::filesystem::path& out, Manifest manifest, Journal& journal, bool page);

/// Throws Error, listing the labels, unless `best` is empty or names one.
void requireBestLabel(const TableLayout& layout, const std::string& best);

}  // namespace voxql::cohort
