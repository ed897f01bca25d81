#pragma once

#include <limits>

#include "ops/operator.hpp"

namespace voxql::ops {

extern const Operator dt, pdt, closedBall, openBall;

/// As in kernels/distance/distance_pass.cl. Where only the distances inside a mask are wanted, a CPU skips the lines
/// that miss it.
enum class InsideUse : std::uint8_t { ignored, negativeInside, zeroOutside };

struct DistanceRequest {
  Buffer sites;
  Buffer inside;
  InsideUse insideUse = InsideUse::ignored;
  /// Distances whose square, in the grid's Metric, is past this may come out as any distance past it.
  std::uint64_t cutoff = std::numeric_limits<std::uint64_t>::max();
};

/// A float image of the distance to the nearest site.
Buffer distanceTransform(const Call& call, const DistanceRequest& request);

}  // namespace voxql::ops
