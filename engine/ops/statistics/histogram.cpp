#include <algorithm>

#include "core/limits.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

Buffer countBins(const Call& call, const BoundFormula& chain, const Binning& binning) {
  const Capabilities& device = call.queue.capabilities();
  const std::size_t room = std::min<std::size_t>(device.localBytes / 4 - 256, device.cpuShape ? 1 << 16 : 6144);
  const auto windowSize = static_cast<std::uint32_t>(std::min<std::size_t>(binning.count, room));
  // Signed scans seldom go below -1024, which is air in CT.
  const std::uint32_t windowStart =
      std::min<std::uint32_t>(std::max(binning.offset - 1024, 0), binning.count - windowSize);
  const struct {
    std::uint32_t count, windowStart, windowSize, lowSlot, highSlot;
    std::int32_t offset;
  } parameters{binning.count, windowStart, windowSize, binning.lowSlot, binning.highSlot, binning.offset};

  const char* rule = binning.rule == BinRule::even   ? "-DSCALE=even_scale -DBINS=even_bins"
                     : binning.rule == BinRule::otsu ? "-DSCALE=otsu_scale -DBINS=otsu_bins"
                                                     : "-DWHOLE_VALUES";
  // Each group clears and merges its window, which must not outweigh its share of the voxels.
  const std::size_t groups =
      std::min(call.queue.fewGroupsFor(call.layout.octets()), call.layout.octets() / windowSize * 2 + 1);
  Buffer counts = newFilled(call.queue, binning.count + 1);
  call.launchWith(chain, {"statistics/histogram", "count_bins", rule}, groups,
                  {call.layout, parameters, binning.ends, LocalMemory{4 * std::size_t{windowSize}}, counts});
  return counts;
}

const Operator histogram{
    .names = "histogram",
    .signature = "(u: image, a: mask, lo: number, hi: number, bins: number) -> numbers",
    .topic = Topic::statistics,
    .help = "How many voxels of a fall in each bin.",
    .rules = {{"bins", mustBe::wholePositive, limits::bins}},
    .locality = {.within = {1}},
    .lower = toList(
        [](const Call& call) {
          const auto count = static_cast<std::uint32_t>(call[4].value);
          const Binning binning{BinRule::even, count, call.numbers, call[2].slot, call[3].slot};
          const std::vector<std::uint32_t> counts =
              readWords(call.queue, countBins(call, call.formula, binning), count);
          return columnOf({counts.begin(), counts.end()});
        },
        Role::reduction),
};

}  // namespace voxql::ops