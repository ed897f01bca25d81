#include "runtime/evaluation.hpp"

#include "ops/leaves.hpp"

namespace voxql {

Evaluation::Evaluation(Engine& engine, const Plan& plan, NumberTable& numbers, Hooks hooks)
    : engine_(engine),
      plan_(plan),
      numbers_(numbers),
      hooks_(std::move(hooks)),
      values_(plan.graph.size()),
      uses_(plan.graph.size()) {
  for (auto index = static_cast<std::uint32_t>(plan.steps.size()); index-- > 0;) {
    for (const NodeId input : plan.steps[index].inputs) uses_[input].push_back(index);
  }
}

void Evaluation::run() {
  for (const Step& step : plan_.steps) {
    hooks_.beforeStep();
    engine_.device.setTag(&step - plan_.steps.data());
    inNameOfStep(plan_, step, [&] { runStep(step); });
    for (const NodeId input : step.inputs) {
      uses_[input].pop_back();
      noteUse(input);
    }
    for (const NodeId input : step.released) values_[input].reset();
  }
}

void Evaluation::noteUse(NodeId id) {
  if (values_[id]) values_[id]->nextUse = uses_[id].empty() ? Resident::never : uses_[id].back();
}

void Evaluation::runStep(const Step& step) {
  const StepOperands operands{numbers_.buffer(), [this](NodeId id) { return engine_.residents.fetch(*values_[id]); },
                              [this](NodeId id) { return numbers_.onHost(id); }};
  // Keeps the operands from being spilled.
  std::vector<Field> held;
  for (const NodeId input : step.inputs) {
    if (values_[input]) held.push_back(operands.field(input));
  }
  if (step.goal) return hooks_.deliver(*step.goal, fieldsOfGoal(plan_, step, operands));

  const Node& node = plan_.graph[step.node];
  if (node.is(ops::channel) || node.is(ops::cached)) {
    values_[step.node] = hooks_.leaf(node);
  } else if (Field result = enqueueStep(engine_.device, plan_, step, operands); isScalar(node.type.kind)) {
    numbers_.computed(step.node);
  } else {
    const std::size_t bytes = result.buffer.capacity();
    values_[step.node] = engine_.residents.adopt(std::move(result));
    if (!plan_.keys.empty())
      engine_.cache.store({.key = plan_.keys[step.node], .field = values_[step.node], .bytes = bytes});
  }
  noteUse(step.node);
}

}  // namespace voxql
