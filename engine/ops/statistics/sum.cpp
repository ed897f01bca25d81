#include "ops/regions/measures.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {

static const char* squaresOption(bool withSquares) { return withSquares ? "-DSQUARES=1" : "-DSQUARES=0"; }

PartialTallies partialTallies(const Call& call, const BoundFormula& chain, bool withSquares) {
  const std::uint32_t words = withSquares ? 32 : 16;
  // One group reads every tally, so a GPU gets half its usual number.
  const std::size_t usual = call.queue.fewGroupsFor(call.layout.octets());
  const auto groups = static_cast<std::uint32_t>(call.queue.capabilities().cpuShape ? usual : (usual + 1) / 2);
  const Buffer partials = call.queue.allocate(sizeof(std::int64_t) * groups * words);
  call.launchWith(chain, {"statistics/sum", "sum_voxels", squaresOption(withSquares)}, groups, {call.layout, partials});
  return {partials, groups, words};
}

/// The flags of kernels/statistics/finish_sum.cl.
template <bool DividesByCount, bool OfSquares>
static Field sumOf(const Call& call) {
  const auto [partials, count, words] = partialTallies(call, call.formula, OfSquares);
  call.queue.launch({"statistics/finish_sum", "finish_sum", squaresOption(OfSquares)}, 1,
                    {partials, count, std::uint32_t{DividesByCount}, call.numbers, call.resultSlot});
  return {};
}

const Operator sum{
    .names = "sum",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The sum of u over a.",
    .locality = {.within = {1}},
    .forRegions = measuredBy<sumsOfRegions>,
    .lower = reduction(sumOf<false, false>),
};

const Operator average{
    .names = "avg",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The mean of u over a; NaN if a is empty.",
    .locality = {.within = {1}},
    .forRegions = measuredBy<meansOfRegions>,
    .lower = reduction(sumOf<true, false>),
};

const Operator deviation{
    .names = "std",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The population standard deviation of u over a.",
    .locality = {.within = {1}},
    .forRegions = measuredBy<deviationsOfRegions>,
    .lower = reduction(sumOf<true, true>),
};

}  // namespace voxql::ops
