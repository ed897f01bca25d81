#pragma once

#include "language/program.hpp"
#include "voxql/session.hpp"

namespace voxql {

struct Analysis::Compiled {
  RunOptions options;
  Program program;
  double milliseconds = 0;
};

/// Throws Error at a `save` that would replace one of these files of the load `name`.
void requireInputKept(const Program& program, const std::string& name, std::span<const std::filesystem::path> files);

}  // namespace voxql
