#pragma once

#include <functional>
#include <string>

#include "io/bytes.hpp"

namespace voxql::io {

/// Runs `work` in a child process, where an abort or a hang does no harm, and copies what it made to `result`.
/// Returns what it printed. Refuses unless it ran to its end.
std::string runIsolated(Room result, const std::function<void(Room)>& work);

}  // namespace voxql::io
