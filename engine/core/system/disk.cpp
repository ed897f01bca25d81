#include "core/system/disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

namespace voxql {

std::error_code whyNoRoomIn(const std::filesystem::path& folder, std::size_t tried) {
  std::error_code fault;
  std::filesystem::create_directories(folder, fault);
  if (fault) return fault;
  // Some file systems give no sizes at all.
  const std::filesystem::space_info space = std::filesystem::space(folder, fault);
  if (!fault && space.capacity > 0 && space.available < 4 << 20) return {ENOSPC, std::generic_category()};
  if (tried == 0) return {};
  std::string name = folder / "trial-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return {errno, std::generic_category()};
  const int reason = ::posix_fallocate(descriptor, 0, static_cast<off_t>(tried));
  fault.assign(::close(descriptor) != 0 ? errno : reason, std::generic_category());
  ::unlink(name.c_str());
  return fault;
}

void trimCache(const std::filesystem::path& folder, std::uint64_t bytes) {
  struct CacheEntry {
    std::filesystem::path path;
    std::time_t written = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<CacheEntry> entries;
  std::error_code fault;
  for (std::filesystem::recursive_directory_iterator at(folder, fault), end; at != end; at.increment(fault)) {
    struct stat status {};
    const bool isGone = ::lstat(at->path().c_str(), &status) != 0;
    if (at.depth() == 0 && S_ISDIR(status.st_mode)) continue;
    if (at.depth() <= 1) entries.push_back({at->path()});
    if (isGone) continue;
    constexpr std::uint64_t block = 4096;
    entries.back().bytes += (status.st_size / block + 1) * block;
    entries.back().written = std::max(entries.back().written, status.st_mtime);
  }
  std::ranges::sort(entries, std::greater(), &CacheEntry::written);
  std::uint64_t total = 0;
  for (const CacheEntry& entry : entries) {
    total += entry.bytes;
    if (total > bytes) std::filesystem::remove_all(entry.path, fault);
  }
}

}  // namespace voxql
