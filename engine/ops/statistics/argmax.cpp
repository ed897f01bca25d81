#include "ops/operator.hpp"

namespace voxql {
namespace {

/// The one greatest score of kernels/statistics/best_voxel.cl.
Buffer bestScore(const Call& call) {
  const float sign = call.node.op == Op::argmin ? -1.0F : 1.0F;
  const std::size_t groups = call.queue.fewGroupsFor(call.layout.octets());
  if (call.queue.capabilities().atomics64) {
    Buffer best = call.newFilled(2);
    call.launchWith(call.formula, {"statistics/best_voxel", "best_voxel", "-DATOMIC"}, groups, {call.layout, sign, best});
    return best;
  }
  const Buffer scores = call.queue.allocate(groups * sizeof(std::uint64_t));
  Buffer best = call.queue.allocate(sizeof(std::uint64_t));
  call.launchWith(call.formula, {"statistics/best_voxel", "best_voxel"}, groups, {call.layout, sign, scores});
  call.queue.launch({"statistics/mark_voxel", "best_score"}, 1, {scores, static_cast<std::uint32_t>(groups), best});
  return best;
}

}  // namespace

Field lower::bestVoxel(const Call& call) {
  const Buffer best = bestScore(call);
  Buffer mask = call.newMask();
  call.queue.launch({"statistics/mark_voxel", "mark_voxel"}, call.queue.fewGroupsFor(call.layout.words),
                     {call.layout, best, mask});
  return {std::move(mask)};
}

}  // namespace voxql
