#pragma once

#include "ops/call.hpp"

namespace voxql {

/// The lowest and highest values that each group found, for finishRange.
Buffer partialRanges(const Call& call, const BoundFormula& chain);
void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot);

enum class Summed { values, setBits };

/// Exclusive prefix sums of `count` 32-bit words from word `start` on, and after them the total.
Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start = 0);

}  // namespace voxql
