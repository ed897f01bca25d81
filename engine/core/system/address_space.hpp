#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Clusters cap a job's address space (ulimit -v or -d). PoCL and LLVM abort or hang when an allocation fails, so
/// whatever is large asks here first, and some room always stays free for what is small.
namespace voxql {

/// The soft limit on one of getrlimit()'s resources.
std::uint64_t capOn(int resource);

/// Less what is reserved and what stays free. Nothing if there is no cap.
std::optional<std::uint64_t> addressSpaceLeft();

/// Keeps room under the cap from other threads, for as long as it takes to allocate.
class Reservation {
 public:
  /// Throws Error, saying that `what` needs more than the cap leaves.
  Reservation(std::uint64_t bytes, std::string_view what);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

 private:
  std::uint64_t bytes_;
};

/// What a thread takes: its stack, and the buffers that PoCL gives its own.
std::uint64_t bytesForThread();

/// At most `wanted`, and under a cap few enough to take an eighth of it.
std::size_t threadsWithinCap(std::size_t wanted);

/// glibc would otherwise set 64 MiB aside for each thread's allocations.
void shareHeapsAmongThreads();

}  // namespace voxql
