#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Built programs on disk. A file holds its whole key and a checksum, so a stale or damaged one is a miss; it is
/// renamed into place, so many processes may store at once; and a failure to store is passed over.
namespace voxql {

/// A folder in $XDG_CACHE_HOME, or else in ~/.cache. If neither is known it is empty, and nothing is kept.
std::filesystem::path userCacheFolder(std::string_view name = "voxql");

std::optional<std::string> findBinary(std::string_view key);
void storeBinary(std::string_view key, std::string_view binary);

}  // namespace voxql
