#include "runtime/steps.hpp"

#include <fmt/format.h>

namespace voxql {

bool sendsNumber(const Plan& plan, const Step& step) {
  const NumberPlace& place = plan.numbers[step.node];
  return step.givesNode() && place.source == NumberPlace::Source::host && place.slot != NumberPlace::noSlot;
}

void sendNumber(Queue& queue, const Plan& plan, const Step& step, const StepOperands& operands) {
  queue.launch(numberKernel("set_number"), 1,
               {operands.numbers, operands.value(step.node), plan.numbers[step.node].slot});
}

StepResult enqueueStep(Queue& queue, const Plan& plan, const Step& step, const StepOperands& operands) {
  const Node& node = plan.graph[step.node];
  std::shared_ptr<const PlacedGrid> window;
  for (const NodeId id : step.inputs) {
    if (!window && !node.op->spansGrids && liesOnGrid(plan.graph[id].type.kind)) window = operands.field(id).window;
  }
  Call call{.queue = queue,
            .op = *node.op,
            .operands = std::vector<Operand>(node.operands.size()),
            .result = node.type,
            .grid = window ? *window : plan.gridOf(step.node),
            .numbers = operands.numbers,
            .resultSlot = plan.numbers[step.node].slot,
            .negated = step.negated};
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    const NodeId id = step.negated && index == 0 ? plan.graph[node[0]][0] : node[index];
    Operand& operand = call.operands[index];
    const ValueKind kind = plan.graph[id].type.kind;
    if (isList(kind)) {
      operand.columns = operands.columns(id);
    } else if (isScalar(kind) && node.op->needsValueOf(index)) {
      operand.value = operands.value(id);
      node.op->check(index, operand.value);
    } else if (isScalar(kind)) {
      operand.slot = plan.numbers[id].slot;
    } else if (!step.formula) {
      operand = {operands.field(id), &plan.gridOf(id)};
    }
  }
  if (step.formula) {
    call.formula = {&*step.formula, {call.numbers}};
    for (const NodeId id : step.formula->buffers) call.formula.buffers.emplace_back(operands.field(id).buffer);
    for (const NodeId id : step.formula->numbers) call.formula.slots.push_back(plan.numbers[id].slot);
  }
  if (node.op->lower.giveNumber != nullptr) return {.number = node.op->lower.giveNumber(call)};
  if (node.op->lower.giveList != nullptr) return {.column = node.op->lower.giveList(call)};
  assertThat(node.op->lower.launch != nullptr, "passes leave only operators that can be launched");
  Field result = node.op->lower.launch(call);
  assertThat(result.storage == node.type.storage, "a result is held as its type says");
  if (window) result.window = std::move(window);
  return {std::move(result)};
}

void inNameOfStep(const Plan& plan, const Step& step, const std::function<void()>& work) try {
  work();
} catch (const Cancelled&) {
  throw;
} catch (const ArgumentError& error) {
  throw NodeError{plan.graph[step.node].origin, error.cause(), error.isNamed};
} catch (const Error& error) {
  if (step.goal) throw;
  const Node& node = plan.graph[step.node];
  throw NodeError{node.origin, fmt::format("{}: {}{}", node.op->name(), error.cause(), error.details())};
}

}  // namespace voxql
