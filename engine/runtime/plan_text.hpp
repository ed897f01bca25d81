#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"
#include "language/program.hpp"
#include "passes/plan.hpp"

namespace voxql {

/// What the passes did, then each step with its launches, which are tagged with their step.
std::string planAsText(const Program& program, const Plan& plan, const std::vector<LaunchRecord>& launches);

/// The graph after the passes, for Graphviz. Nodes that are fused into their readers are dashed.
std::string planAsDot(const Program& program, const Plan& plan);

/// "save" and the like for a goal's step, else its operator.
std::string stepName(const Program& program, const Plan& plan, const Step& step);
Origin stepOrigin(const Program& program, const Plan& plan, const Step& step);

}  // namespace voxql
