#include "ops/operator.hpp"

namespace voxql::ops {
namespace {

/// The one greatest score of kernels/statistics/best_voxel.cl.
Buffer bestScore(const Call& call, float sign) {
  const std::size_t groups = call.queue.fewGroupsFor(call.layout.octets());
  if (call.queue.capabilities().atomics64) {
    Buffer best = newFilled(call.queue, 2);
    call.launchWith(call.formula, {"statistics/best_voxel", "best_voxel", "-DATOMIC"}, groups,
                    {call.layout, sign, best});
    return best;
  }
  const Buffer scores = call.queue.allocate(groups * sizeof(std::uint64_t));
  Buffer best = call.queue.allocate(sizeof(std::uint64_t));
  call.launchWith(call.formula, {"statistics/best_voxel", "best_voxel"}, groups, {call.layout, sign, scores});
  call.queue.launch({"statistics/mark_voxel", "best_score"}, 1, {scores, static_cast<std::uint32_t>(groups), best});
  return best;
}

Field bestVoxel(const Call& call, float sign) {
  const Buffer best = bestScore(call, sign);
  Buffer mask = call.newMask();
  call.queue.launch({"statistics/mark_voxel", "mark_voxel"}, call.queue.fewGroupsFor(call.layout.words),
                    {call.layout, best, mask});
  return {std::move(mask)};
}

}  // namespace

const Operator argmax{
    .names = "argmax",
    .signature = "(u: image, a: mask) -> mask",
    .topic = Topic::statistics,
    .help = "The one voxel of a with the greatest u; on a tie, the first in raster order.",
    .locality = {.within = {1}},
    .lower = reduction([](const Call& call) { return bestVoxel(call, 1); }),
};

const Operator argmin{
    .names = "argmin",
    .signature = "(u: image, a: mask) -> mask",
    .topic = Topic::statistics,
    .help = "The one voxel of a with the least u; on a tie, the first in raster order.",
    .locality = {.within = {1}},
    .lower = reduction([](const Call& call) { return bestVoxel(call, -1); }),
};

}  // namespace voxql::ops
