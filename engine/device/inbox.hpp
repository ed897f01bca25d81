#pragma once

#include <list>
#include <mutex>
#include <span>

#include "device/buffer.hpp"
#include "device/opencl.hpp"

namespace voxql {

/// A few buffers on the device that waiting runs fill through a queue of their own, so that their uploads overlap the
/// work of the run that has the device. Safe on any thread.
class Inbox {
 public:
  Inbox(const cl::Context& context, const cl::Device& device, std::uint64_t budget)
      : context_(context), queue_(context, device), budget_(budget) {}

  /// The copy stands for `bytes`, which must not change, while the result lives. Null if there is no room.
  std::shared_ptr<void> send(std::span<const std::byte> bytes);
  /// Writes `bytes` to `target`, if they were sent.
  bool deliver(std::span<const std::byte> bytes, const Buffer& target, const cl::CommandQueue& queue);

 private:
  struct Slot {
    cl::Buffer memory;
    std::size_t capacity = 0;
    bool isTaken = false;
    /// Empty until they have arrived.
    std::span<const std::byte> bytes;
  };

  Slot* take(std::size_t bytes);

  cl::Context context_;
  cl::CommandQueue queue_;
  std::uint64_t budget_;
  std::mutex mutex_;
  std::list<Slot> slots_;
};

}  // namespace voxql
