#pragma once

#include <filesystem>
#include <string>

#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// Names the slices that the page shows of a case. It changes whenever they would.
std::string previewId(const Manifest& manifest, CaseResult result);

std::filesystem::path previewPath(const std::filesystem::path& out, const std::string& id);

/// Writes the case's preview unless it is there. `scan` is its first input, and is read again if empty.
void ensurePreview(const std::filesystem::path& out, const Manifest& manifest, const CaseResult& result,
                   const Image& scan = {});

}  // namespace voxql::cohort
