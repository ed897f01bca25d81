#include "ops/statistics/reductions.hpp"

#include "ops/operator.hpp"

namespace voxql {
namespace {

enum class SumForm : std::uint32_t { sum, mean, deviation };

void sumInto(const Call& call, SumForm form) {
  const bool squares = form == SumForm::deviation;
  // Of a tally; see kernels/statistics/exact_sum.cl.
  const std::uint32_t words = squares ? 32 : 16;
  // One group reads every tally, so a GPU gets half its usual number.
  const std::size_t usual = call.queue.fewGroupsFor(call.layout.octets());
  const auto groups = static_cast<std::uint32_t>(call.queue.capabilities().cpuShape ? usual : (usual + 1) / 2);
  const Buffer partials = call.queue.allocate(sizeof(std::int64_t) * groups * words);
  call.launchWith(call.formula, {"statistics/sum", "sum_voxels", squares ? "-DSQUARES=1" : "-DSQUARES=0"}, groups,
                  {call.layout, partials});
  call.queue.launch({"statistics/finish_sum", "finish_sum"}, 1, {partials, groups, words, form, call.numbers, call.resultSlot});
}

}  // namespace

Buffer partialRanges(const Call& call, const BoundFormula& chain) {
  const std::size_t groups = call.queue.fewGroupsFor(call.layout.octets());
  Buffer partials = call.queue.allocate(groups * 2 * sizeof(float));
  call.launchWith(chain, {"statistics/range", "range_voxels"}, groups, {call.layout, partials});
  return partials;
}

void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot) {
  const auto count = static_cast<std::uint32_t>(partials.bytes() / (2 * sizeof(float)));
  call.queue.launch({"lib/numbers", "finish_range"}, 1, {partials, count, std::uint32_t{highest}, numbers, slot});
}

Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start) {
  const std::size_t groups = call.queue.fewGroupsFor((count + 3) / 4);
  const std::size_t items = groups * call.queue.capabilities().group;
  const auto length = static_cast<std::uint32_t>(count);
  const auto stretch = static_cast<std::uint32_t>((count + items - 1) / items);
  const std::uint32_t countBits = summed == Summed::setBits;
  const Buffer totals = call.queue.allocate(4 * groups);
  Buffer sums = call.queue.allocate(4 * (count + 1));
  call.queue.launch({"statistics/scan", "scan_totals"}, groups, {words, length, stretch, countBits, start, totals});
  call.queue.launch({"statistics/scan", "scan_spread"}, groups, {words, length, stretch, countBits, start, totals, sums});
  return sums;
}

namespace lower {

Field volume(const Call& call) {
  const bool onWords = call.formula.onWords;
  const std::size_t groups = call.queue.fewGroupsFor(onWords ? call.layout.words : call.layout.octets());
  const Buffer partials = call.queue.allocate(groups * sizeof(std::uint32_t));
  const std::string_view kernel = onWords ? "count_words" : "count_voxels";
  call.launchWith(call.formula, {kernel, kernel}, groups, {call.layout, partials});
  call.queue.launch({"lib/numbers", "finish_count"}, 1,
                     {partials, static_cast<std::uint32_t>(groups), call.numbers, call.resultSlot});
  return {};
}

Field sum(const Call& call) {
  sumInto(call, call.node.op == Op::avg ? SumForm::mean : SumForm::sum);
  return {};
}

Field deviation(const Call& call) {
  sumInto(call, SumForm::deviation);
  return {};
}

Field range(const Call& call) { return {partialRanges(call, call.formula)}; }

Field extreme(const Call& call) {
  const Op op = call.node.op;
  const bool shared = op == Op::rangeMin || op == Op::rangeMax;
  const Buffer partials = shared ? call[0].buffer : partialRanges(call, call.formula);
  finishRange(call, partials, op == Op::max || op == Op::rangeMax, call.numbers, call.resultSlot);
  return {};
}

}  // namespace lower
}  // namespace voxql
