#include "ops/operator.hpp"

namespace voxql::ops {

/// The flags of kernels/statistics/finish_sum.cl.
template <bool DividesByCount, bool OfSquares>
static Field sumOf(const Call& call) {
  // Of a tally; see kernels/statistics/exact_sum.cl.
  const std::uint32_t words = OfSquares ? 32 : 16;
  // One group reads every tally, so a GPU gets half its usual number.
  const std::size_t usual = call.queue.fewGroupsFor(call.layout.octets());
  const auto groups = static_cast<std::uint32_t>(call.queue.capabilities().cpuShape ? usual : (usual + 1) / 2);
  const Buffer partials = call.queue.allocate(sizeof(std::int64_t) * groups * words);
  call.launchWith(call.formula, {"statistics/sum", "sum_voxels", OfSquares ? "-DSQUARES=1" : "-DSQUARES=0"}, groups,
                  {call.layout, partials});
  call.queue.launch({"statistics/finish_sum", "finish_sum"}, 1,
                    {partials, groups, words, std::uint32_t{DividesByCount}, std::uint32_t{OfSquares}, call.numbers,
                     call.resultSlot});
  return {};
}

const Operator sum{
    .names = "sum",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The sum of u over a.",
    .lower = reduction(sumOf<false, false>),
};

const Operator average{
    .names = "avg",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The mean of u over a; NaN if a is empty.",
    .lower = reduction(sumOf<true, false>),
};

const Operator deviation{
    .names = "std",
    .signature = "(u: image, a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The population standard deviation of u over a.",
    .lower = reduction(sumOf<true, true>),
};

}  // namespace voxql::ops
