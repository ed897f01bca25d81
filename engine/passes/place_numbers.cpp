// Decides where each number lives. Arithmetic that feeds a kernel stays on the device, so the queue never waits for
// it; arithmetic that is only printed, or that sets a size, is done by the host. Drops the steps of constants.
#include <fmt/format.h>

#include <algorithm>

#include "passes/passes.hpp"

namespace voxql {
namespace {

using NumberSource = NumberPlace::Source;

struct NumberUses {
  std::vector<bool> byDevice, byHost;
};

/// Until its uses are known, arithmetic on a result counts as the host's.
void findConstants(Plan& plan) {
  for (const Step& step : plan.steps) {
    const Node& node = plan.graph[step.node];
    NumberPlace& place = plan.numbers[step.node];
    const std::optional<double> constant = foldOnHost(node, [&plan](NodeId id) {
      return plan.numbers[id].source == NumberSource::constant ? std::optional(plan.numbers[id].constant)
                                                               : std::nullopt;
    });
    place.constant = constant.value_or(0);
    const bool onHost = isNumberArithmetic(node) || (isScalar(node.type.kind) && node.op->lower.launch == nullptr);
    if (!constant) place.source = onHost ? NumberSource::host : NumberSource::device;
  }
}

NumberUses findUses(Plan& plan) {
  NumberUses uses{std::vector<bool>(plan.graph.size()), std::vector<bool>(plan.graph.size())};
  for (const NodeId output : plan.outputs) uses.byHost[output] = true;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    const Node& node = plan.graph[step->node];
    NumberSource& source = plan.numbers[step->node].source;
    const bool hasKernel = !node.op->lower.code.onNumbers.empty();
    if (source == NumberSource::host && uses.byDevice[step->node] && hasKernel) source = NumberSource::device;
    if (source == NumberSource::constant) continue;
    if (step->formula) {
      for (const NodeId number : step->formula->numbers) uses.byDevice[number] = true;
    }
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      const bool onHost = source == NumberSource::host || node.op->needsValueOf(index);
      (onHost ? uses.byHost : uses.byDevice)[node[index]] = true;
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
      if (!isScalar(plan.graph[step.node].type.kind) || place.slot != NumberPlace::noSlot) continue;
      if (!wanted(place.source, step.node)) continue;
      place.slot = slots++;
      if (place.source == NumberSource::constant) plan.constants.push_back(place.constant);
    }
    return slots;
  };
  constexpr NumberSource device = NumberSource::device, host = NumberSource::host;
  plan.readSlots = giveSlots([&](NumberSource source, NodeId id) { return source == device && uses.byHost[id]; });
  plan.resultSlots = giveSlots(
      [&](NumberSource source, NodeId id) { return source == device || (source == host && uses.byDevice[id]); });
  giveSlots([&](NumberSource, NodeId id) { return uses.byDevice[id]; });

  std::erase_if(plan.steps, [&plan](const Step& step) {
    return plan.numbers[step.node].source == NumberSource::constant || isBundle(plan.graph[step.node]);
  });
  return fmt::format("{} computed on the device, of which the host reads {}", plan.resultSlots, plan.readSlots);
}

}  // namespace voxql
