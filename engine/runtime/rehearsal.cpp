#include "runtime/rehearsal.hpp"

#include "ops/leaves.hpp"
#include "ops/transfer/transfer.hpp"
#include "runtime/number_table.hpp"
#include "runtime/steps.hpp"

namespace voxql {
namespace {

bool hasUnknownSize(const Plan& plan, const Node& node) {
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    const bool isKnown = plan.numbers[node[index]].source == NumberPlace::Source::constant;
    if (!isKnown && node.op->ruleFor(index) != nullptr) return true;
  }
  return false;
}

}  // namespace

void rehearse(Recorder& recorder, const Plan& plan, const CacheView* cache) {
  const Buffer numbers = newNumberTable(recorder, plan);
  std::vector<Field> fields(plan.graph.size());
  const StepOperands operands{numbers, [&](NodeId id) { return fields[id]; },
                              [&](NodeId id) { return plan.numbers[id].constant; }};
  const auto rehearseStep = [&](const Step& step) {
    const Node& node = plan.graph[step.node];
    const Layout layout(plan.gridOf(step.node));
    if (step.goal) {
      const std::vector<Field> channels = fieldsOfGoal(plan, step, operands);
      if (!holdsVoxels(node.type.kind) || channels.empty()) return;
      downloadImage(recorder, plan.gridOf(step.node), channels, node.type.kind == ValueKind::mask, nullptr);
    } else if (node.is(ops::cached)) {
      fields[step.node] = {recorder.allocate(cache->fieldOf(std::get<CachedId>(node.payload))->bytes),
                           node.type.storage};
    } else if (node.is(ops::channel) || hasUnknownSize(plan, node)) {
      const bool isImage = node.type.kind == ValueKind::image;
      fields[step.node] = {recorder.allocate(isImage ? layout.imageBytes(node.type.storage) : layout.maskBytes()),
                           node.type.storage};
    } else {
      fields[step.node] = enqueueStep(recorder, plan, step, operands);
    }
  };
  for (const Step& step : plan.steps) {
    recorder.setTag(&step - plan.steps.data());
    inNameOfStep(plan, step, [&] {
      std::uint64_t need = recorder.memoryNeededBy([&] { rehearseStep(step); }) + numbers.capacity();
      for (const NodeId input : step.inputs) need += fields[input].buffer.capacity();
      recorder.requireRoomFor(need);
    });
  }
}

}  // namespace voxql
