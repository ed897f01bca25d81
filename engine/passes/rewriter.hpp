#pragma once

#include <functional>

#include "passes/plan.hpp"

namespace voxql {

/// Makes the plan's graph anew from the live nodes of `from`, operands first. `rule` is given each with its operands
/// rewritten and its type inferred. Returns how many it replaced.
std::size_t rewrite(const Graph& from, Plan& plan, const PlanContext& context, const std::function<Term(Term)>& rule);

/// A node's type, from those of its operands. One that makes voxels out of none lies on the grid `home`.
Type inferType(const Application& node, const Graph& graph, const PlanContext& context, GridId home);

}  // namespace voxql
