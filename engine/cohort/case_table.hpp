#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cohort/cases.hpp"

namespace voxql::cohort {

/// A case for each row of a CSV file, before nameCases(). `source` is the specification's text, whose $KEYs tell the
/// header from a title above it. Throws Error.
std::vector<Case> readCaseTable(const std::filesystem::path& path, const std::string& source);

}  // namespace voxql::cohort
