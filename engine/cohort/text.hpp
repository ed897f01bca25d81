#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace voxql::cohort {

/// Without blanks, no-break spaces and zero-width spaces at either end.
std::string_view trimmed(std::string_view text);

/// These change ASCII letters only.
std::string upperCase(std::string_view text);
std::string lowerCase(std::string_view text);

/// Absolute, with no "." and no last slash. Links are resolved only where ".." needs it.
std::filesystem::path fullPath(const std::filesystem::path& path);

/// The exception being handled, on one line that does not depend on the working directory.
std::string currentFault();

}  // namespace voxql::cohort
