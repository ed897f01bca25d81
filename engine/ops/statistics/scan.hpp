#pragma once

#include "ops/call.hpp"

namespace voxql {

enum class Summed { values, setBits };

/// Exclusive prefix sums of `count` 32-bit words from word `start` on, and after them the total.
Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start = 0);

}  // namespace voxql
