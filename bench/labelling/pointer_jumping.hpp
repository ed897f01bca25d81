#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "voxql/image.hpp"

namespace voxql::bench {

enum class RootWrites { plain, atomic };

struct JumpingResult {
  /// Numbered from 1 in raster order, as `lcc` does.
  std::vector<std::uint32_t> labels;
  std::uint32_t rounds = 0;
  double milliseconds = 0;
  /// The part of the time spent in the launches that write to roots.
  double reconnectMilliseconds = 0;
};

/// A round is eight jumps, one reconnection and a question from the host. `device` must profile.
JumpingResult labelByJumping(Device& device, const Image& mask, RootWrites writes);

}  // namespace voxql::bench
