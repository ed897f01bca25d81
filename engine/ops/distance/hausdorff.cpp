#include "ops/distance/distance.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

static Field worsePercentile(const Call& call) {
  const std::array surfaces{call.newMask(), call.newMask()};
  for (std::size_t side = 0; side < 2; ++side) {
    call.launchOver({"distance/rim", "find_surface"}, call.layout.words,
                    {call.layout, call[side].buffer, surfaces[side]});
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const SortedKeys sorted = sortValues(call, distanceTransform(call, {surfaces[1 - side]}), surfaces[side]);
    call.queue.launch({"distance/hausdorff", "take_percentile"}, 1,
                      {call.layout, sorted.offsets, sorted.keys, call[2].value, std::uint32_t{side == 0}, call.numbers,
                       call.resultSlot});
  }
  return {};
}

const Operator hausdorff{
    .names = "hausdorff",
    .signature = "(a: mask, b: mask, percent: number) -> number",
    .topic = Topic::overlap,
    .help = "That percentile of the distances in mm from one surface to the other, taken the worse way.",
    .rules = {{"percent", mustBe::percent}},
    .locality = {.within = {0, 1}},
    .lower = worsePercentile,
};

}  // namespace voxql::ops
