#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace voxql {

/// The libraries that may be OpenCL drivers, as a loader's .icd files would name them: those registered with the system
/// or in the prefix that holds `loaderFunction`, a GPU's that is not registered, and the one that pip put beside voxql.
std::set<std::string> driverLibraries(const void* loaderFunction);

}  // namespace voxql
