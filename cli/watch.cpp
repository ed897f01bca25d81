#include "cli/watch.hpp"

#include <sys/stat.h>

#include <array>
#include <map>
#include <thread>

#include "cli/publish.hpp"

namespace voxql::cli {
namespace {

using WatchClock = std::chrono::steady_clock;

/// Polling by name sees rename-over saves, links and network folders, each of which inotify misses in some way.
constexpr std::chrono::milliseconds pollInterval(40);

/// Differs after every save; all zero for a missing file.
using Stamp = std::array<std::int64_t, 6>;
using Stamps = std::map<std::filesystem::path, Stamp>;

Stamp stampOf(const std::filesystem::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0) return {};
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

struct Reading {
  /// Not all of them, if there is an error.
  std::vector<std::filesystem::path> imports;
  std::string error;
};

Reading readSources(const Invocation& invocation) {
  try {
    return {check(Specification::fromFile(invocation.file), invocation.runOptions).imports};
  } catch (...) {
    const Error error = currentError();
    Reading reading{{}, error.what()};
    if (error.location().line > 0) reading.imports.emplace_back(error.location().file);
    return reading;
  }
}

/// An error hides which files are imported, so until it is gone the sources are also read again from time to time.
void waitForChange(const Invocation& invocation, const Stamps& stamps, const std::string& error) {
  auto nextReading = WatchClock::now();
  while (restamped(stamps) == stamps) {
    if (const auto before = WatchClock::now(); !error.empty() && before >= nextReading) {
      if (readSources(invocation).error != error) return;
      nextReading = WatchClock::now() + 10 * (WatchClock::now() - before);
    }
    std::this_thread::sleep_for(pollInterval);
  }
}

/// Editors empty or move a file before they write it.
Stamps waitUntilSettled(Stamps stamps) {
  for (stamps = restamped(stamps);;) {
    std::this_thread::sleep_for(pollInterval);
    Stamps now = restamped(stamps);
    if (now == stamps) return now;
    stamps = std::move(now);
  }
}

}  // namespace

void watch(Invocation& invocation, const std::function<void()>& run) {
  Stamps earlier{{invocation.file, stampOf(invocation.file)}};
  while (true) {
    // Every stamp is older than the run's reading of its file, so a save during the run is not missed.
    const Reading reading = readSources(invocation);
    Stamps stamps = reading.error.empty() ? Stamps{*earlier.find(invocation.file)} : earlier;
    for (const auto& path : reading.imports)
      stamps.emplace(path, earlier.contains(path) ? earlier[path] : stampOf(path));
    run();
    waitForChange(invocation, stamps, reading.error);
    earlier = waitUntilSettled(stamps);
    invocation.start = WatchClock::now();
  }
}

}  // namespace voxql::cli
