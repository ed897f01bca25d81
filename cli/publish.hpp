#pragma once

#include <string>

#include "cli/invocation.hpp"

namespace voxql::cli {

/// The exception being handled, whatever its type.
Error currentError();

/// To standard error.
void writeError(const Error& error);

/// Writes the outcome of a run to the files and streams that were asked for, and returns the exit status.
/// `summary` ends the log of a run that succeeded. Throws Error if standard output cannot be written.
int publish(const Invocation& invocation, Report report, const std::string& summary = {});

}  // namespace voxql::cli
