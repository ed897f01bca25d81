#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// What need not be read from these files again.
using ImagesAtHand = std::map<std::filesystem::path, Image>;

/// Names the slices that the page shows of a case. It changes whenever they would.
std::string previewId(const Manifest& manifest, CaseResult result);

std::filesystem::path previewPath(const std::filesystem::path& out, const std::string& id);

/// Writes the case's preview unless it is there.
void ensurePreview(const std::filesystem::path& out, const Manifest& manifest, const CaseResult& result,
                   const ImagesAtHand& images = {});

}  // namespace voxql::cohort
