#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>

namespace voxql {

/// Why a folder cannot take a few megabytes, if it cannot. It is made if it is missing. A quota shows only to a write,
/// so `tried` bytes are put there for a moment.
std::error_code whyNoRoomIn(const std::filesystem::path& folder, std::size_t tried);

/// Removes a cache's least recently written entries until it takes at most `bytes`. An entry is a file, or a folder's
/// folder with all that it holds. Failures are passed over, since other processes may be doing the same.
void trimCache(const std::filesystem::path& folder, std::uint64_t bytes);

}  // namespace voxql
