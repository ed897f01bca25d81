#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/invocation.hpp"

namespace voxql::cli {

/// A reader that keeps the value in `text`.
ValueReader storeIn(std::string& text);

/// --set and --let.
void addParameterOptions(Command command, Invocation& invocation);

/// --device, --spacing, --memory-limit and --no-optimize.
void addEngineOptions(Command command, Invocation& invocation);

/// --json and --report.
void addReportOptions(Command command, Invocation& invocation);

/// --repeat, --profile, --trace and --watch.
void addSingleRunOptions(Command command, Invocation& invocation);

/// What --json and --report ask for, on a command line that has been refused.
Outputs outputsAskedFor(const std::vector<std::string>& arguments);

}  // namespace voxql::cli
