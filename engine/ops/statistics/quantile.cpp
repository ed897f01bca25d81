#include "ops/regions/measures.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

void findQuantile(const Call& call, const Field& image, const Buffer& mask, double q, bool raises) {
  const Buffer counts = newFilled(call.queue, 4 * 256 + 1);
  const Kernel count{"statistics/quantile", "count_byte", voxelDefine(image.storage)};
  for (std::uint32_t byte = 0; byte < 4; ++byte) {
    call.queue.launch(count, call.queue.fewGroupsFor(call.layout.octets()),
                      {call.layout, image.buffer, mask, byte, q, counts});
  }
  call.queue.launch(count.named("take_quantile"), 1, {counts, q, std::uint32_t{raises}, call.numbers, call.resultSlot});
}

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
      findQuantile(call, call[0], call[1].buffer, call[2].value);
      return {};
    },
};

}  // namespace voxql::ops
