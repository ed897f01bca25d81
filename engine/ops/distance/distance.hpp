#pragma once

#include <limits>

#include "ops/operator.hpp"

namespace voxql::ops {

extern const Operator dt, pdt, closedBall, openBall;

struct DistanceRequest {
  Buffer sites;
  /// If set, distances are negative in this mask.
  Buffer inside;
  /// Distances whose square, in the grid's Metric, is past this may come out as any distance past it.
  std::uint64_t cutoff = std::numeric_limits<std::uint64_t>::max();
};

/// A float image of the distance to the nearest site.
Buffer distanceTransform(const Call& call, const DistanceRequest& request);

}  // namespace voxql::ops
