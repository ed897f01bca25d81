#pragma once

#include <string>

#include "core/embedded.hpp"
#include "device/kernel.hpp"

namespace voxql {

/// The files of kernels/.
EmbeddedFiles kernelFiles();

/// common.cl and then the kernel's file, with each `#include` put in place once. `extra` is searched first.
std::string assembleSource(const Kernel& kernel, EmbeddedFiles extra);

}  // namespace voxql
