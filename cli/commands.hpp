#pragma once

#include "cli/invocation.hpp"

namespace voxql::cli {

/// Each returns the exit status. The first two publish their own errors.
int runCommand(Invocation& invocation);
int checkCommand(Invocation& invocation);
int planCommand(Invocation& invocation);
int devicesCommand();

}  // namespace voxql::cli
