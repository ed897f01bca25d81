// Replaces the operators that are declared in terms of others: models become their channels, and so on.
#include <fmt/core.h>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {

std::string passes::expand(Plan& plan, const PlanContext& context) {
  const std::size_t count = rewrite(plan.graph, plan, context, [](Term term) {
    const Rule expansion = term.node().op->lower.expansion;
    return expansion != nullptr ? expansion(term) : term;
  });
  return fmt::format("{} operators written as others", count);
}

}  // namespace voxql
