#include "core/system/address_space.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <mutex>

#include "voxql/error.hpp"

namespace voxql {
namespace {

std::atomic<std::uint64_t> reservedBytes = 0;

std::uint64_t lowestCap() { return std::min(capOn(RLIMIT_AS), capOn(RLIMIT_DATA)); }

}  // namespace

std::uint64_t capOn(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

std::optional<std::uint64_t> addressSpaceLeft() {
  if (lowestCap() == RLIM_INFINITY) return std::nullopt;
  // The second term is for the stacks of threads that have yet to start.
  const std::uint64_t kept = reservedBytes + lowestCap() / 64 + (32 << 20);
  std::array<std::uint64_t, 6> pages{};
  std::ifstream sizes("/proc/self/statm");
  for (std::uint64_t& count : pages) sizes >> count;
  const auto left = [kept](int resource, std::uint64_t used) {
    return capOn(resource) - std::min(capOn(resource), used * ::getpagesize() + kept);
  };
  return std::min(left(RLIMIT_AS, pages.front()), left(RLIMIT_DATA, pages.back()));
}

Reservation::Reservation(std::uint64_t bytes, std::string_view what)
    : bytes_(lowestCap() == RLIM_INFINITY ? 0 : bytes) {
  if (bytes_ == 0) return;
  static std::mutex turn;
  const std::lock_guard lock(turn);
  if (const auto left = addressSpaceLeft(); left && bytes > *left) {
    throw Error(
        fmt::format("{} needs {}M of memory, and the limit of {}M on address space (ulimit -v or -d) leaves {}M", what,
                    (bytes >> 20) + 1, lowestCap() >> 20, *left >> 20));
  }
  reservedBytes += bytes;
}

Reservation::~Reservation() { reservedBytes -= bytes_; }

std::uint64_t bytesForThread() {
  pthread_attr_t defaults;
  std::size_t stack = 0;
  ::pthread_attr_init(&defaults);
  ::pthread_attr_getstacksize(&defaults, &stack);
  ::pthread_attr_destroy(&defaults);
  return stack + (24 << 20);
}

std::size_t threadsWithinCap(std::size_t wanted) {
  return std::clamp<std::uint64_t>(lowestCap() / 8 / bytesForThread(), 1, std::max<std::size_t>(wanted, 1));
}

void shareHeapsAmongThreads() { ::mallopt(M_ARENA_MAX, 1); }

}  // namespace voxql
