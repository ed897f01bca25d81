#include "ops/statistics/statistics.hpp"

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
    .signature = "(u: image) -> range",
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

const Operator least{
    .names = "min",
    .signature = "(u: image) -> number",
    .topic = Topic::statistics,
    .help = "The least value, ignoring NaN.",
    .lower = expansion([](Term term) { return endOfRange(valueRange(term[0]), term.literal(false)); }),
};

const Operator greatest{
    .names = "max",
    .signature = "(u: image) -> number",
    .topic = Topic::statistics,
    .help = "The greatest value, ignoring NaN.",
    .lower = expansion([](Term term) { return endOfRange(valueRange(term[0]), term.literal(true)); }),
};

}  // namespace voxql::ops
