#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace voxql {

/// $XDG_CACHE_HOME, or else ~/.cache; empty if neither is known.
std::filesystem::path userCacheFolder();

/// Built programs on disk. A file holds its whole key and a checksum, so a stale or damaged one is a miss; it is
/// renamed into place, so many processes may store at once; and a failure to store is passed over.
class BinaryCache {
 public:
  /// With an empty folder nothing is kept.
  explicit BinaryCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;
  /// Drops the least recently used programs that are past the bound.
  void trim() const;

 private:
  std::filesystem::path pathOf(std::string_view key) const;

  std::filesystem::path folder_;
};

}  // namespace voxql
