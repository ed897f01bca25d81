#pragma once

#include <filesystem>
#include <string_view>

namespace voxql {

/// Writes beside `path`, checks every step and renames, so that a failure or a kill leaves the old file whole.
/// Makes missing folders. Throws Error with the path and the system's reason.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace voxql
