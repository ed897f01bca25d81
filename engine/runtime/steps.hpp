#pragma once

#include <functional>

#include "passes/plan.hpp"

/// What evaluating a plan and rehearsing it have in common.
namespace voxql {

struct StepOperands {
  /// The table of numbers.
  const Buffer& numbers;
  std::function<Field(NodeId)> field;
  /// Asked only for a number that the host needs.
  std::function<double(NodeId)> value;
  std::function<const Columns*(NodeId)> columns;
};

/// None of these, for a number that a kernel puts in its slot.
struct StepResult {
  Field field;
  std::optional<double> number;
  Column column;
};

/// Has the node's operator do its work, with any launches on the queue.
StepResult enqueueStep(Queue& queue, const Plan& plan, const Step& step, const StepOperands& operands);

/// Whether a step's number is the host's, and a kernel needs it.
bool sendsNumber(const Plan& plan, const Step& step);
void sendNumber(Queue& queue, const Plan& plan, const Step& step, const StepOperands& operands);

/// Turns an operator's Error into a NodeError.
void inNameOfStep(const Plan& plan, const Step& step, const std::function<void()>& work);

}  // namespace voxql
