#include "ops/distance.hpp"
#include "ops/lowerings.hpp"
#include "ops/sort.hpp"

namespace voxql {

Field lower::hausdorff(const Call& call) {
  const std::array surfaces{call.newMask(), call.newMask()};
  for (std::size_t side = 0; side < 2; ++side) {
    call.launchOver({"rim", "find_surface"}, call.layout.words,
                    {call.layout, call.fields[side].buffer, surfaces[side]});
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const SortedKeys sorted = sortValues(call, distanceTransform(call, {surfaces[1 - side]}), surfaces[side]);
    call.device.launch({"hausdorff", "take_percentile"}, 1,
                       {call.layout, sorted.offsets, sorted.keys, call.values[2], std::uint32_t{side == 0},
                        call.numbers, call.resultSlot});
  }
  return {};
}

}  // namespace voxql
