#include <sys/stat.h>

#include <array>
#include <map>
#include <thread>

#include "cli/invocation.hpp"

namespace voxql::cli {
namespace {

/// Polling by name sees rename-over saves, links and network folders, each of which inotify misses in some way.
constexpr std::chrono::milliseconds pollInterval(40);

/// Differs after every save; all zero where there is no file.
using Stamp = std::array<std::int64_t, 6>;
using Stamps = std::map<std::filesystem::path, Stamp>;

Stamp stampOf(const std::filesystem::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return {static_cast<std::int64_t>(file.st_ino),
          file.st_size,
          file.st_mtim.tv_sec,
          file.st_mtim.tv_nsec,
          file.st_ctim.tv_sec,
          file.st_ctim.tv_nsec};
}

Stamps restamped(Stamps stamps) {
  for (auto& [path, stamp] : stamps) stamp = stampOf(path);
  return stamps;
}

}  // namespace

void watch(Invocation& invocation, const std::function<void()>& run) {
  // Each place where a source is looked for is stamped before it is read, so a save during the run is not missed.
  Stamps stamps;
  invocation.runOptions.sources = [&stamps](const std::filesystem::path& path) {
    stamps.try_emplace(path, stampOf(path));
    return readSource(path);
  };
  while (true) {
    stamps = {{invocation.file, stampOf(invocation.file)}};
    run();
    while (restamped(stamps) == stamps) std::this_thread::sleep_for(pollInterval);
    // Editors empty or move a file before they write it.
    for (Stamps now; (now = restamped(stamps)) != stamps; std::this_thread::sleep_for(pollInterval)) stamps = now;
    invocation.clock = {};
  }
}

}  // namespace voxql::cli