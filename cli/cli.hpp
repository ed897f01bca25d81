#pragma once

namespace voxql::cli {

/// The `voxql` program. Returns its exit status, and throws nothing.
int run(int argc, char** argv);

/// The same, and then ends the process without the time that a driver takes to shut down.
[[noreturn]] void runAndExit(int argc, char** argv);

}  // namespace voxql::cli
