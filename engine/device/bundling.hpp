#pragma once

#include <string>
#include <string_view>

namespace voxql {

/// Rewrites OpenCL source so that it can share a program with any other: what it declares at file scope gains
/// `suffix`, its macros end with it, and `kernel` is the only KERNEL that it keeps. A declaration must spell its name
/// out, and an enum must be macros instead.
std::string isolateKernel(std::string_view source, std::string_view kernel, std::string_view suffix);

}  // namespace voxql
