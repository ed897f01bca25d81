#include "ops/reductions.hpp"

#include "ops/lowerings.hpp"

namespace voxql {
namespace {

enum class SumForm : std::uint32_t { count, sum, mean, rootMean };

void sumInto(const Call& call, SumForm form) {
  const bool onWords = call.formula.onWords;
  const std::size_t groups = call.device.fewGroupsFor(onWords ? call.layout.words : call.layout.octets());
  const Buffer partials = call.device.allocate(groups * 2 * sizeof(double));
  if (onWords) {
    call.launchWith(call.formula, {"count_words", "count_words"}, groups, {call.layout, partials});
  } else {
    const char* defines = form == SumForm::count ? "-DCOUNT_ONLY" : form == SumForm::rootMean ? "-DSQUARES" : "";
    call.launchWith(call.formula, {"sum", "sum_voxels", defines}, groups,
                    {call.layout, partials, call.numbers, call.resultSlot});
  }
  call.device.launch({"numbers", "finish_sum"}, 1,
                     {partials, static_cast<std::uint32_t>(groups), form, call.numbers, call.resultSlot});
}

}  // namespace

Buffer partialRanges(const Call& call, const BoundFormula& chain) {
  const std::size_t groups = call.device.fewGroupsFor(call.layout.octets());
  Buffer partials = call.device.allocate(groups * 2 * sizeof(float));
  call.launchWith(chain, {"range", "range_voxels"}, groups, {call.layout, partials});
  return partials;
}

void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot) {
  const auto count = static_cast<std::uint32_t>(partials.bytes() / (2 * sizeof(float)));
  call.device.launch({"numbers", "finish_range"}, 1, {partials, count, std::uint32_t{highest}, numbers, slot});
}

Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start) {
  const std::size_t groups = call.device.fewGroupsFor((count + 3) / 4);
  const std::size_t items = groups * call.device.capabilities().group;
  const auto length = static_cast<std::uint32_t>(count);
  const auto stretch = static_cast<std::uint32_t>((count + items - 1) / items);
  const std::uint32_t countBits = summed == Summed::setBits;
  const Buffer totals = call.device.allocate(4 * groups);
  Buffer sums = call.device.allocate(4 * (count + 1));
  call.device.launch({"scan", "scan_totals"}, groups, {words, length, stretch, countBits, start, totals});
  call.device.launch({"scan", "scan_spread"}, groups, {words, length, stretch, countBits, start, totals, sums});
  return sums;
}

namespace lower {

Field volume(const Call& call) {
  sumInto(call, SumForm::count);
  return {};
}

Field sum(const Call& call) {
  sumInto(call, call.node.op == Op::avg ? SumForm::mean : SumForm::sum);
  return {};
}

Field deviation(const Call& call) {
  // Two passes, as a sum of squares would lose a small spread around a large mean. The mean waits in the result's slot.
  sumInto(call, SumForm::mean);
  sumInto(call, SumForm::rootMean);
  return {};
}

Field range(const Call& call) { return {partialRanges(call, call.formula)}; }

Field extreme(const Call& call) {
  const Op op = call.node.op;
  const bool shared = op == Op::rangeMin || op == Op::rangeMax;
  const Buffer partials = shared ? call.fields[0].buffer : partialRanges(call, call.formula);
  finishRange(call, partials, op == Op::max || op == Op::rangeMax, call.numbers, call.resultSlot);
  return {};
}

}  // namespace lower
}  // namespace voxql
