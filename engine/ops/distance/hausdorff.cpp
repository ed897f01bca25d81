#include "ops/distance/distance.hpp"
#include "ops/regions/windows.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

static Field takeWorsePercentile(const Call& call) {
  for (std::size_t side = 0; side < 2; ++side) {
    const DistanceRequest request{call[1 - side].buffer, call[side].buffer, InsideUse::zeroOutside};
    findQuantile(call, {distanceTransform(call, request)}, request.inside, call[2].value / 100, side > 0);
  }
  return {};
}

/// On a small grid, waiting for the box costs more than it saves.
static Term onWindow(Term term) {
  if (term.grid().voxelCount() < 1 << 18 || term.graph->variesInLoop(term.id)) return term;
  const Term box = boxOfMask(maskOr(term[0], term[1]));
  return (*term.node().op)(crop(term[0], box), crop(term[1], box), term[2]);
}

const Operator worsePercentile{
    .names = "worsePercentile",
    .signature = "(a: mask, b: mask, percent: number) -> number",
    .topic = Topic::library,
    .help = "That percentile of the distances in mm from one mask's voxels to the other, taken the worse way.",
    .rules = {{"percent", mustBe::percent}},
    .share = onWindow,
    .locality = {.within = {0, 1}},
    .lower = takeWorsePercentile,
};

}  // namespace voxql::ops
