#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start) {
  const std::size_t groups = call.queue.fewGroupsFor((count + 3) / 4);
  const std::size_t items = groups * call.queue.capabilities().group;
  const auto length = static_cast<std::uint32_t>(count);
  const auto stretch = static_cast<std::uint32_t>((count + items - 1) / items);
  const std::uint32_t countBits = summed == Summed::setBits;
  const Buffer totals = call.queue.allocate(4 * groups);
  Buffer sums = call.queue.allocate(4 * (count + 1));
  const Kernel first{"statistics/scan", "scan_totals"};
  call.queue.launch(first, groups, {words, length, stretch, countBits, start, totals});
  call.queue.launch(first.named("scan_spread"), groups, {words, length, stretch, countBits, start, totals, sums});
  return sums;
}

}  // namespace voxql::ops
