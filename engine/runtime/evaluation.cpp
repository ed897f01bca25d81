#include "runtime/evaluation.hpp"

#include <fmt/core.h>

#include "language/reference.hpp"
#include "ops/primitives.hpp"

namespace voxql {

Evaluation::Evaluation(Engine& engine, const Plan& plan, const Grid& grid, NumberTable& numbers, Hooks hooks)
    : engine_(engine),
      plan_(plan),
      grid_(grid),
      layout_(grid),
      numbers_(numbers),
      hooks_(std::move(hooks)),
      values_(plan.graph.size()),
      uses_(plan.graph.size()) {
  for (auto index = static_cast<std::uint32_t>(plan.steps.size()); index-- > 0;) {
    for (const NodeId input : plan.steps[index].inputs) uses_[input].push_back(index);
  }
}

void Evaluation::run() {
  Device& device = engine_.device;
  for (std::size_t index = 0; index < plan_.steps.size(); ++index) {
    const Step& step = plan_.steps[index];
    if (hooks_.beforeStep) hooks_.beforeStep(index);
    device.setTag(index);
    const Node& node = plan_.graph[step.node];
    try {
      runStep(step);
      if (device.rehearsing()) requireRoom(step);
    } catch (const Cancelled&) {
      throw;
    } catch (const ArgumentError& error) {
      throw NodeError{node.origin, error.cause()};
    } catch (const Error& error) {
      if (step.goal) throw;
      throw NodeError{node.origin, fmt::format("{}: {}{}", opName(node.op), error.cause(), error.details())};
    }
    held_.clear();
    for (const NodeId input : step.inputs) {
      uses_[input].pop_back();
      noteUse(input);
    }
    for (const NodeId input : step.released) values_[input].reset();
  }
}

void Evaluation::noteUse(NodeId id) {
  if (values_[id] && !engine_.device.rehearsing())
    values_[id]->nextUse = uses_[id].empty() ? Resident::never : uses_[id].back();
}

Field Evaluation::fieldOf(NodeId id) { return held_.emplace_back(engine_.residents.fetch(*values_[id])); }

void Evaluation::runStep(const Step& step) {
  const Node& node = plan_.graph[step.node];
  Device& device = engine_.device;
  for (const NodeId input : step.inputs) {
    if (values_[input]) fieldOf(input);
  }
  if (device.rehearsing()) device.takeRehearsedGrowth();

  if (step.goal) {
    std::vector<Field> channels;
    for (const NodeId id : node.type == Type::model ? node.operands() : std::span(&step.node, 1))
      channels.push_back(fieldOf(id));
    hooks_.deliver(*step.goal, channels);
    return;
  }
  if (node.op == Op::channel || node.op == Op::cached) {
    values_[step.node] = hooks_.leaf(node);
  } else if (Field result = lower(step); isScalar(node.type)) {
    numbers_.computed(step.node);
  } else {
    const std::size_t bytes = result.buffer.capacity();
    values_[step.node] = engine_.residents.adopt(std::move(result));
    if (!plan_.keys.empty() && !device.rehearsing()) {
      engine_.cache.store({.key = plan_.keys[step.node], .field = values_[step.node], .bytes = bytes});
    }
  }
  noteUse(step.node);
}

bool Evaluation::hasUnknownSize(const Node& node) const {
  for (std::size_t index = 0; index < node.arity; ++index) {
    const bool setsSize = primitive(node.op).rules[index].kind != ArgumentRule::Kind::onDevice;
    if (setsSize && plan_.numbers[node[index]].kind != NumberPlace::Kind::constant) return true;
  }
  return false;
}

Field Evaluation::lower(const Step& step) {
  const Node& node = plan_.graph[step.node];
  const Primitive& row = primitive(node.op);
  Call call{.device = engine_.device,
            .grid = grid_,
            .layout = layout_,
            .node = node,
            .numbers = numbers_.buffer(),
            .negated = step.negated,
            .resultSlot = plan_.numbers[step.node].slot};
  if (call.device.rehearsing() && hasUnknownSize(node)) {
    const Storage storage = plan_.storage[step.node];
    return {node.type == Type::image ? call.newImage(storage) : call.newMask(), storage};
  }
  for (std::size_t index = 0; index < node.arity; ++index) {
    const NodeId operand = step.negated && index == 0 ? plan_.graph[node[0]][0] : node[index];
    if (row.rules[index].kind != ArgumentRule::Kind::onDevice) {
      call.values[index] = numbers_.onHost(operand);
      checkArgument(node.op, index, call.values[index]);
    } else if (isScalar(plan_.graph[operand].type)) {
      call.slots[index] = plan_.numbers[operand].slot;
    } else if (!step.formula) {
      call.fields[index] = fieldOf(operand);
    }
  }
  if (step.formula) {
    call.formula = {step.formula->source, step.formula->onWords, {call.numbers}};
    for (const NodeId id : step.formula->buffers) call.formula.arguments.emplace_back(fieldOf(id).buffer);
    for (const NodeId id : step.formula->numbers) call.formula.arguments.emplace_back(plan_.numbers[id].slot);
  }
  return row.lower(call);
}

void Evaluation::requireRoom(const Step& step) {
  std::uint64_t need = engine_.device.takeRehearsedGrowth() + numbers_.buffer().capacity();
  for (const NodeId input : step.inputs) need += values_[input] ? Device::roomFor(values_[input]->bytes) : 0;
  engine_.device.requireRoomFor(need);
}

}  // namespace voxql
