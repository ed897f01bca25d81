#pragma once

#include <cstddef>
#include <memory>

struct _cl_mem;

namespace voxql {

/// Device memory that returns to its pool with its last copy. The queue is in order, so a buffer may be dropped as
/// soon as its last launch is enqueued.
class Buffer {
 public:
  /// Kernels may read 64 bytes past the end, so that a vector load needs no guard.
  static std::size_t capacityFor(std::size_t bytes) { return (bytes + 64 + 255) / 256 * 256; }

  Buffer() = default;
  /// In a Recorder's, `memory` owns a null pointer.
  Buffer(std::shared_ptr<_cl_mem> memory, std::size_t bytes, std::size_t capacity)
      : memory_(std::move(memory)), bytes_(bytes), capacity_(capacity) {}

  explicit operator bool() const { return memory_.use_count() > 0; }
  bool isShared() const { return memory_.use_count() > 1; }
  std::size_t bytes() const { return bytes_; }
  std::size_t capacity() const { return capacity_; }
  _cl_mem* memory() const { return memory_.get(); }

 private:
  std::shared_ptr<_cl_mem> memory_;
  std::size_t bytes_ = 0, capacity_ = 0;
};

}  // namespace voxql
