#pragma once

#include <vector>

#include "language/program.hpp"
#include "voxql/session.hpp"

namespace voxql {

/// Compiles, and makes every check that needs no image. Throws Error.
Program prepareProgram(const Specification& specification, const RunOptions& options, bool isCheck);

std::vector<NodeId> goalNodes(const Program& program);

/// Throws Error at a `save` whose format cannot hold this grid.
void requireSavable(const Program& program, const Grid& grid);

/// Throws Error at a `save` that would replace one of these files of the load `name`.
void requireInputKept(const Program& program, const std::string& name, std::span<const std::filesystem::path> files);

}  // namespace voxql
