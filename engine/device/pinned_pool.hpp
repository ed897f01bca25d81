#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "device/opencl.hpp"

namespace voxql {

/// Page-locked host memory, which a GPU copies about ten times as fast as ordinary memory. Safe on any thread.
class PinnedPool : public std::enable_shared_from_this<PinnedPool> {
 public:
  PinnedPool(const cl::Context& context, const cl::Device& device) : context_(context), queue_(context, device) {}
  PinnedPool(const PinnedPool&) = delete;
  PinnedPool& operator=(const PinnedPool&) = delete;
  ~PinnedPool();

  /// Null if no more can be pinned.
  std::shared_ptr<std::byte> take(std::size_t bytes);
  bool holds(const void* address) const;

 private:
  struct Block {
    cl::Buffer memory;
    std::byte* start = nullptr;
    std::size_t bytes = 0;
    bool lent = true;
  };
  using Blocks = std::list<Block>;

  void releaseIdleUntil(std::size_t held);
  std::shared_ptr<std::byte> lend(Blocks::iterator block);

  cl::Context context_;
  cl::CommandQueue queue_;
  mutable std::mutex mutex_;
  Blocks blocks_;
  std::size_t held_ = 0;
};

}  // namespace voxql
