#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start,
                  const ScanChain& chain) {
  const std::size_t groups = call.queue.fewGroupsFor(count / 4 + 1);
  const std::array scan{static_cast<std::uint32_t>(count), start, summed == Summed::setBits ? 1U : 0U, chain.link};
  const Buffer totals = call.queue.allocate(4 * groups);
  Buffer sums = call.queue.allocate(4 * (count + 1));
  const Kernel first{"statistics/scan", "scan_totals"};
  call.queue.launch(first, groups, {scan, words, chain.counts, totals});
  call.queue.launch(first.named("scan_spread"), groups, {scan, words, chain.counts, totals, sums, chain.next});
  return sums;
}

}  // namespace voxql::ops
