#pragma once

#include <vector>

#include "graph/program.hpp"
#include "voxql/session.hpp"

namespace voxql {

/// Compiles, and makes every check that needs no image. Throws Error.
Program prepareProgram(const Specification& specification, const RunOptions& options, bool warnOfPrecedence);

std::vector<NodeId> goalNodes(const Program& program);

/// Throws Error at a `save` whose format cannot hold this grid.
void requireSavable(const Program& program, const Grid& grid);

}  // namespace voxql
