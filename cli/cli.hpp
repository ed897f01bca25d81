#pragma once

namespace voxql::cli {

/// The `voxql` program. It throws nothing, and ends the process without the time that a driver takes to shut down.
[[noreturn]] void runAndExit(int argc, char** argv);

}  // namespace voxql::cli
