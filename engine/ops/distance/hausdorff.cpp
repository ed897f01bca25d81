#include "ops/distance/distance.hpp"
#include "ops/operator.hpp"
#include "ops/statistics/sort.hpp"

namespace voxql {

Field lower::hausdorff(const Call& call) {
  const std::array surfaces{call.newMask(), call.newMask()};
  for (std::size_t side = 0; side < 2; ++side) {
    call.launchOver({"distance/rim", "find_surface"}, call.layout.words,
                    {call.layout, call[side].buffer, surfaces[side]});
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const SortedKeys sorted = sortValues(call, distanceTransform(call, {surfaces[1 - side]}), surfaces[side]);
    call.queue.launch({"distance/hausdorff", "take_percentile"}, 1,
                       {call.layout, sorted.offsets, sorted.keys, call[2].value, std::uint32_t{side == 0},
                        call.numbers, call.resultSlot});
  }
  return {};
}

}  // namespace voxql
