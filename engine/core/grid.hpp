#pragma once

#include <string>

#include "voxql/image.hpp"

namespace voxql {

/// "240x240x155", or "37x23" in 2D.
std::string describeSize(const Grid& grid);

/// Throws Error for an empty grid, a spacing that is not positive and finite, or a size past a limit.
void requireUsable(const Grid& grid);

}  // namespace voxql
