// Splits out the work that different operators have in common, so that hash-consing does it once.
#include <fmt/core.h>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {

std::string passes::share(Plan& plan, const PlanContext& context) {
  const std::size_t count = rewrite(
      plan, context, [](Term term) { return term.node().op->share != nullptr ? term.node().op->share(term) : term; });
  return fmt::format("{} operators read work that others may share", count);
}

}  // namespace voxql