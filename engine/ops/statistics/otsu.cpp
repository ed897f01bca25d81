#include "core/limits.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

static Field aboveOtsuThreshold(const Call& call) {
  const Field& image = call[0];
  const Buffer& mask = call[1].buffer;
  const auto count = static_cast<std::uint32_t>(call[2].value);
  const BoundFormula chain = call.plainFormula(image, mask);

  const Buffer ends = call.queue.allocate(3 * sizeof(double));
  const Buffer partials = partialRanges(call, chain);
  finishRange(call, partials, false, ends, 0);
  finishRange(call, partials, true, ends, 1);
  const Buffer counts = countBins(call, chain, {BinRule::otsu, count, ends, 0, 1});

  const Kernel place{"statistics/otsu", "place_threshold", voxelDefine(image.storage)};
  const Buffer out = call.newMask();
  call.queue.launch(place, 1, {counts, count, ends});
  call.launchOver(place.named("keep_above"), call.layout.octets(), {call.layout, image.buffer, mask, ends, out});
  return {out};
}

const Operator otsu{
    .names = "otsu",
    .signature = "(u: image, a: mask, bins: number) -> mask",
    .topic = Topic::statistics,
    .help = "The voxels of a above Otsu's threshold for u over a, as ITK places it.",
    .rules = {{"bins", mustBe::atLeastOne, limits::bins}},
    .lower = aboveOtsuThreshold,
};

}  // namespace voxql::ops
