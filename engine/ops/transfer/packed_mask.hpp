#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "device/queue.hpp"
#include "ops/field.hpp"

namespace voxql {

/// A mask on the host, in the bits that the device holds.
class PackedMask {
 public:
  PackedMask(Queue& queue, const Grid& grid, const Buffer& mask);

  bool isEmpty() const;
  bool isFull() const;
  /// As bytes of 0 and 1.
  void unpackInto(std::byte* voxels) const;

 private:
  std::span<const std::uint32_t> row(std::size_t index) const;

  Layout layout_;
  std::vector<std::uint32_t> words_;
};

}  // namespace voxql
