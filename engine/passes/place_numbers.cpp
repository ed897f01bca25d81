// Decides where each number lives. Arithmetic that feeds a kernel stays on the device, so the queue never waits for
// it; arithmetic that is only printed, or that sets a size, is done by the host. Drops the steps that launch nothing.
#include <fmt/core.h>

#include <algorithm>

#include "ops/primitives.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

using NumberKind = NumberPlace::Kind;

struct NumberUses {
  std::vector<bool> byDevice, byHost;
};

/// Until its uses are known, arithmetic on a result counts as the host's.
void findConstants(Plan& plan) {
  for (const Step& step : plan.steps) {
    const Node& node = plan.graph[step.node];
    NumberPlace& place = plan.numbers[step.node];
    if (node.op == Op::literal) {
      place.constant = node.value;
    } else if (primitive(node.op).role != Role::scalar) {
      place.kind = NumberKind::device;
    } else {
      const NumberPlace &left = plan.numbers[node[0]], &right = plan.numbers[node.operands().back()];
      const bool isConstant = left.kind == NumberKind::constant && right.kind == NumberKind::constant;
      place.kind = isConstant ? NumberKind::constant : NumberKind::host;
      place.constant = applyScalar(node.op, left.constant, right.constant);
    }
  }
}

NumberUses findUses(Plan& plan) {
  NumberUses uses{std::vector<bool>(plan.graph.size()), std::vector<bool>(plan.graph.size())};
  for (const NodeId output : plan.outputs) uses.byHost[output] = true;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    const Node& node = plan.graph[step->node];
    NumberKind& kind = plan.numbers[step->node].kind;
    if (kind == NumberKind::host && uses.byDevice[step->node]) kind = NumberKind::device;
    if (step->goal || kind == NumberKind::constant) continue;
    if (step->formula) {
      for (const NodeId number : step->formula->numbers) uses.byDevice[number] = true;
    }
    for (std::size_t index = 0; index < node.arity; ++index) {
      const bool setsSize = primitive(node.op).rules[index].kind != ArgumentRule::Kind::onDevice;
      (setsSize || kind == NumberKind::host ? uses.byHost : uses.byDevice)[node[index]] = true;
    }
  }
  return uses;
}

}  // namespace

std::string passes::placeNumbers(Plan& plan, const PlanContext&) {
  plan.numbers.assign(plan.graph.size(), {});
  findConstants(plan);
  const NumberUses uses = findUses(plan);

  std::uint32_t slots = 0;
  const auto giveSlots = [&](auto wanted) {
    for (const Step& step : plan.steps) {
      NumberPlace& place = plan.numbers[step.node];
      if (!isScalar(plan.graph[step.node].type) || !wanted(place.kind, step.node)) continue;
      place.slot = slots++;
      if (place.kind == NumberKind::constant) plan.constants.push_back(place.constant);
    }
    return slots;
  };
  plan.readSlots = giveSlots([&](NumberKind kind, NodeId id) { return kind == NumberKind::device && uses.byHost[id]; });
  plan.resultSlots =
      giveSlots([&](NumberKind kind, NodeId id) { return kind == NumberKind::device && !uses.byHost[id]; });
  giveSlots([&](NumberKind kind, NodeId id) { return kind == NumberKind::constant && uses.byDevice[id]; });

  std::erase_if(plan.steps, [&plan](const Step& step) {
    const Node& node = plan.graph[step.node];
    return !step.goal && (plan.numbers[step.node].kind != NumberKind::device || node.type == Type::model);
  });
  return fmt::format("{} computed on the device, of which the host reads {}", plan.resultSlots, plan.readSlots);
}

}  // namespace voxql
