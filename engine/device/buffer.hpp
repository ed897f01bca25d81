#pragma once

#include <cstddef>
#include <memory>

struct _cl_mem;

namespace voxql {

struct DeviceBlock {
  /// Null in a Recorder's.
  _cl_mem* memory;
  std::size_t capacity;
};

/// Device memory that returns to its pool with its last copy. The queue is in order, so a buffer may be dropped as
/// soon as its last launch is enqueued.
class Buffer {
 public:
  /// Kernels may read this many bytes past the end, so that a vector load needs no guard.
  static constexpr std::size_t slack = 64;

  Buffer() = default;
  Buffer(std::shared_ptr<DeviceBlock> block, std::size_t bytes) : block_(std::move(block)), bytes_(bytes) {}

  explicit operator bool() const { return block_ != nullptr; }
  bool isShared() const { return block_.use_count() > 1; }
  std::size_t bytes() const { return bytes_; }
  std::size_t capacity() const { return block_ ? block_->capacity : 0; }
  _cl_mem* memory() const { return block_ ? block_->memory : nullptr; }

 private:
  std::shared_ptr<DeviceBlock> block_;
  std::size_t bytes_ = 0;
};

}  // namespace voxql
