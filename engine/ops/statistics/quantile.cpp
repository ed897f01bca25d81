#include "ops/regions/measures.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

const Operator quantile{
    .names = "quantile",
    .signature = "(u: image, a: mask, q: number) -> number",
    .topic = Topic::statistics,
    .help =
        "The value that the share q of those in a lie below, interpolated linearly and ignoring NaN; NaN if there is "
        "none.",
    .rules = {{"q", mustBe::fraction}},
    .locality = {.within = {1}},
    .forRegions = measuredBy<quantilesOfRegions>,
    .lower = [](const Call& call) -> Field {
      const SortedKeys sorted = sortValues(call, call[0], call[1].buffer);
      call.queue.launch({"statistics/quantile", "take_quantile"}, 1,
                        {call.layout, sorted.offsets, sorted.keys, call[2].value, call.numbers, call.resultSlot});
      return {};
    },
};

}  // namespace voxql::ops
