#include "ops/distance/distance.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

static Field takeWorsePercentile(const Call& call) {
  for (std::size_t side = 0; side < 2; ++side) {
    const DistanceRequest request{call[1 - side].buffer, call[side].buffer, InsideUse::zeroOutside};
    const SortedKeys sorted = sortValues(call, {distanceTransform(call, request)}, request.inside);
    call.queue.launch({"distance/hausdorff", "take_percentile"}, 1,
                      {call.layout, sorted.offsets, sorted.keys, call[2].value, std::uint32_t{side == 0}, call.numbers,
                       call.resultSlot});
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
