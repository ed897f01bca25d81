#pragma once

#include <cstddef>
#include <cstdint>

/// A launch cannot be stopped, and says nothing until it ends. So work that would take long is cut into parts.
namespace voxql {

/// `Part` of kernels/lib/common.cl.
struct Part {
  static constexpr std::uint32_t whole = 1U << 31;
  std::uint32_t from = 0, to = whole;

  /// How many of `count` things fall in it.
  std::uint64_t of(std::uint64_t count) const { return count * to / whole - count * from / whole; }
};

/// An estimate of a kernel's work, which only decides how it is cut.
struct Workload {
  std::size_t items = 0;
  /// The most that an item takes, in steps of a few instructions, or of a nanosecond on a CPU.
  std::uint64_t stepsEach = 0;
};

}  // namespace voxql
