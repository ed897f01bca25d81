#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "voxql/image.hpp"

namespace voxql::bench {

/// The mask "blobs", "noise", "spiral", "snake" or "checkerboard", as uint8.
Image drawPattern(std::string_view name, const Grid& grid);

/// The right labels, by flood fill on the host.
std::vector<std::uint32_t> floodLabels(const Image& mask);

}  // namespace voxql::bench
