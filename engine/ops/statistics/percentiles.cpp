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

Buffer rankFloats(const Call& call, const Buffer& image, const Buffer& mask) {
  const std::uint32_t cellBits = call.grid.voxelCount() > 1 << 18 ? 18 : 10;
  const Kernel indexKeys{"statistics/rank_sorted", "index_keys"};
  const SortedKeys sorted = sortValues(call, {image}, mask);
  const Buffer index = call.queue.allocate(std::size_t{4} << cellBits);
  Buffer out = call.newImage();
  call.launchOver(indexKeys, std::size_t{1} << cellBits, {call.layout, sorted.offsets, sorted.keys, cellBits, index});
  call.launchOver(indexKeys.named("rank_by_search"), call.layout.paddedVoxels(),
                  {call.layout, image, mask, sorted.keys, cellBits, index, call.numbers, call[2].slot, out});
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