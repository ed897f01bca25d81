#pragma once

#include <string>

#include "passes/plan.hpp"

/// One file each; pipeline.cpp has their order. Each returns a line on what it did.
namespace voxql::passes {

std::string infer(Plan& plan, const PlanContext& context);
std::string simplify(Plan& plan, const PlanContext& context);
std::string thresholdDistances(Plan& plan, const PlanContext& context);
std::string loops(Plan& plan, const PlanContext& context);
std::string share(Plan& plan, const PlanContext& context);
std::string reuse(Plan& plan, const PlanContext& context);
std::string fuse(Plan& plan, const PlanContext& context);
std::string schedule(Plan& plan, const PlanContext& context);
std::string placeNumbers(Plan& plan, const PlanContext& context);

}  // namespace voxql::passes
