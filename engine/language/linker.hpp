#pragma once

#include "language/program.hpp"
#include "language/script.hpp"

namespace voxql {

/// Parses a specification and its imports, adding them to the program's sources, imports and warnings.
/// `settings` matter only in the names of imports. Throws Error.
Script linkScript(const Specification& specification, const CompileOptions& options, const TextMap& settings,
                  Program& program);

}  // namespace voxql
