#include "ops/distance/distance.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

static Field takeWorsePercentile(const Call& call) {
  for (std::size_t side = 0; side < 2; ++side) {
    const DistanceRequest request{call[1 - side].buffer, call[side].buffer, InsideUse::zeroOutside};
    findQuantile(call, {distanceTransform(call, request)}, request.inside, call[2].value / 100, side > 0);
  }
  return {};
}

const Operator worsePercentile{
    .names = "worsePercentile",
    .signature = "(a: mask, b: mask, percent: number) -> number",
    .topic = Topic::library,
    .help = "That percentile of the distances in mm from one mask's voxels to the other, taken the worse way.",
    .rules = {{"percent", mustBe::percent}},
    .locality = {.within = {0, 1}},
    .lower = takeWorsePercentile,
};

}  // namespace voxql::ops
