#pragma once

#include "cli/command_line.hpp"
#include "cli/invocation.hpp"

namespace voxql::cli {

/// `voxql batch` and `voxql merge`.
void addCohortCommands(CommandLine& commandLine, Invocation& invocation);

}  // namespace voxql::cli
