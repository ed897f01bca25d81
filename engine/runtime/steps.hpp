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
};

/// Has the node's operator put its launches on the queue.
Field enqueueStep(Queue& queue, const Plan& plan, const Step& step, const StepOperands& operands);

/// The fields that a goal's step hands over: a list, a mask or channels, and none for a model that the host has.
std::vector<Field> fieldsOfGoal(const Plan& plan, const Step& step, const StepOperands& operands);

/// Turns an operator's Error into a NodeError.
void inNameOfStep(const Plan& plan, const Step& step, const std::function<void()>& work);

}  // namespace voxql
