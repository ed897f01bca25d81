#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "device/binary_cache.hpp"
#include "device/discovery.hpp"

namespace voxql {
namespace {

bool canFill(const std::filesystem::path& folder) {
  std::error_code fault;
  std::filesystem::create_directories(folder, fault);
  return !fault && ::access(folder.c_str(), W_OK | X_OK) == 0;
}

/// Empty if there can be none. Code is loaded from it, so nobody else may be able to write there.
std::string privateTemporaryFolder() {
  std::error_code fault;
  std::string folder = std::filesystem::temp_directory_path(fault) / fmt::format("voxql-pocl-{}", ::geteuid());
  if (fault) return {};
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (::lstat(folder.c_str(), &status) == 0 && status.st_mode == (S_IFDIR | S_IRWXU) && status.st_uid == ::geteuid()) {
    return folder;
  }
  folder += "-XXXXXX";
  return ::mkdtemp(folder.data()) != nullptr ? folder : "";
}

/// PoCL has no device unless it can write to a cache of its own.
void givePoclACache() {
  if (std::getenv("POCL_CACHE_DIR") != nullptr) return;
  const std::filesystem::path cache = userCacheFolder();
  if (!cache.empty() && canFill(cache / "pocl" / "kcache")) return;
  if (const std::string folder = privateTemporaryFolder(); !folder.empty()) setenv("POCL_CACHE_DIR", folder.c_str(), 0);
}

}  // namespace

void prepareDrivers() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Group sizes are fixed in the source, so PoCL gains nothing by compiling each kernel again at its first launch.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    givePoclACache();
  });
}

}  // namespace voxql
