#pragma once

#include "ops/call.hpp"

namespace voxql {

struct SortedKeys {
  /// As ordered_key in kernels/lib/octets.cl gives them, with NaN last.
  Buffer keys;
  /// The voxels before each word of the mask, and last their count.
  Buffer offsets;
};

/// The values of a float image in a mask, in rising order.
SortedKeys sortValues(const Call& call, const Buffer& image, const Buffer& mask);

}  // namespace voxql
