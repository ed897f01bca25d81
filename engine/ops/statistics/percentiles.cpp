#include "ops/statistics/statistics.hpp"

namespace voxql::ops {
namespace {

Buffer rankWholeValues(const Call& call, const Field& image, const Buffer& mask) {
  const Binning binning{.rule = BinRule::wholeValues,
                        .count = 1U << 8 * sizeOf(image.storage),
                        .ends = call.numbers,
                        .offset = image.storage == Storage::int16 ? 1 << 15 : 0};
  const Buffer counts = countBins(call, call.plainFormula(image, mask), binning);
  const Buffer below = prefixSums(call, counts, binning.count, Summed::values);
  Buffer out = call.newImage();
  call.launchOver(
      {"statistics/rank_whole", "rank_by_counts", voxelDefine(image.storage)}, call.layout.octets(),
      {call.layout, image.buffer, mask, below, binning.offset, binning.count, call.numbers, call[2].slot, out});
  return out;
}

/// See kernels/statistics/rank_floats.cl.
Buffer rankFloats(const Call& call, const Buffer& image, const Buffer& mask) {
  constexpr std::uint32_t levels = 3;
  const Kernel descend{"statistics/rank_floats", "descend"};
  const std::size_t groups = call.queue.fewGroupsFor(call.layout.octets());
  const Buffer totals = call.queue.allocate(4 * (levels + 2));
  Buffer out = call.newImage(), above, sums, words = newFilled(call.queue, 1 << 17);
  for (std::uint32_t level = 0; level < levels; ++level) {
    call.launchOver(descend, call.layout.octets(), {call.layout, image, mask, level, above, sums, words, out});
    sums = {};
    above = std::move(words);
    words = call.queue.allocate(std::min(32 * above.bytes(), call.layout.imageBytes()));
    sums = prefixSums(call, above, above.bytes() / 4, Summed::setBits, 0, {level + 1, totals, words});
  }
  call.queue.launch(descend.named("count_values"), groups, {call.layout, image, mask, above, sums, totals, words, out});
  above = sums = {};
  sums = prefixSums(call, words, words.bytes() / 4, Summed::values, 0, {levels + 1, totals});
  call.launchOver(descend.named("rank_values"), call.layout.octets(),
                  {call.layout, mask, sums, totals, call.numbers, call[2].slot, out});
  return out;
}

}  // namespace

const Operator percentiles{
    .names = "percentiles",
    .signature = "(u: image, a: mask, c: number) -> image",
    .topic = Topic::statistics,
    .help = "Each voxel's rank in a: (lower values + c * equal values) / count; -1 outside a and at NaN.",
    .locality = {.within = {1}},
    .lower = [](const Call& call) -> Field {
      const bool isWhole = call[0].storage != Storage::float32;
      return {isWhole ? rankWholeValues(call, call[0], call[1].buffer)
                      : rankFloats(call, call[0].buffer, call[1].buffer)};
    },
};

}  // namespace voxql::ops