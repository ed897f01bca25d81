#pragma once

#include <functional>

#include "cli/invocation.hpp"

namespace voxql::cli {

/// Calls `run` now, and again after each save of the specification or its imports, until a signal or an exception.
[[noreturn]] void watch(Invocation& invocation, const std::function<void()>& run);

}  // namespace voxql::cli
