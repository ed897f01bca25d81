#include "ops/regions/measures.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

Buffer partialRanges(const Call& call, const BoundFormula& chain) {
  const std::size_t groups = call.queue.fewGroupsFor(call.layout.octets());
  Buffer partials = call.queue.allocate(groups * 2 * sizeof(float));
  call.launchWith(chain, {"statistics/range", "range_voxels"}, groups, {call.layout, partials});
  return partials;
}

void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot) {
  const auto count = static_cast<std::uint32_t>(partials.bytes() / (2 * sizeof(float)));
  call.queue.launch(numberKernel("finish_range"), 1, {partials, count, std::uint32_t{highest}, numbers, slot});
}

const Operator valueRange{
    .names = "range",
    .signature = "(u: image, a: mask) -> range",
    .topic = Topic::internal,
    .help = "The least and greatest values, in one pass.",
    .lower = reduction([](const Call& call) { return Field{partialRanges(call, call.formula)}; }),
};

const Operator endOfRange{
    .names = "rangeEnd",
    .signature = "(values: range, highest: bool) -> number",
    .topic = Topic::internal,
    .help = "The least or the greatest value.",
    .rules = {{"highest", mustBe::anything}},
    .lower = [](const Call& call) -> Field {
      finishRange(call, call[0].buffer, call[1].value != 0, call.numbers, call.resultSlot);
      return {};
    },
};

template <bool Highest>
static Term withSharedRange(Term term) {
  return endOfRange(filling(term[1]) == 1 ? valueRange(term[0]) : valueRange(term[0], term[1]), term.literal(Highest));
}

template <bool Highest>
static Field findEnd(const Call& call) {
  finishRange(call, partialRanges(call, call.formula), Highest, call.numbers, call.resultSlot);
  return {};
}

const Operator leastIn{
    .names = "min",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The least value in a, ignoring NaN; NaN if there is none.",
    .share = withSharedRange<false>,
    .locality = {.within = {1}},
    .forRegions = measuredBy<leastOfRegions>,
    .lower = reduction(findEnd<false>),
};

const Operator greatestIn{
    .names = "max",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The greatest value in a, ignoring NaN; NaN if there is none.",
    .share = withSharedRange<true>,
    .locality = {.within = {1}},
    .forRegions = measuredBy<greatestOfRegions>,
    .lower = reduction(findEnd<true>),
};

const Operator least{
    .names = "min",
    .signature = "(u: image) -> number",
    .topic = Topic::statistics,
    .help = "The least value, ignoring NaN.",
    .lower = expansion([](Term term) { return leastIn(term[0], filledMask(term, true)); }),
};

const Operator greatest{
    .names = "max",
    .signature = "(u: image) -> number",
    .topic = Topic::statistics,
    .help = "The greatest value, ignoring NaN.",
    .lower = expansion([](Term term) { return greatestIn(term[0], filledMask(term, true)); }),
};

}  // namespace voxql::ops
