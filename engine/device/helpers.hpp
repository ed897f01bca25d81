#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// PoCL compiles one kernel at a time in a process, whatever its threads. So the voxql program starts itself again to
/// compile some programs into the cache on disk. A host of the library cannot be started so, and has no helpers.
namespace voxql {

/// For the start of main(). If this process is a helper, it does that work and ends. Otherwise it may have helpers.
void serveOrAllowHelpers(int argc, char** argv);

/// How many processes may compile at once, this one included.
std::size_t compilerCount();

/// Those of a ChildProcess whose input is the program's source.
std::vector<std::string> helperArguments(std::size_t device, const std::string& options);

}  // namespace voxql
