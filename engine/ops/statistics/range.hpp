#pragma once

#include "ops/call.hpp"

namespace voxql {

/// The lowest and highest values that each group found, for finishRange.
Buffer partialRanges(const Call& call, const BoundFormula& chain);
void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot);

}  // namespace voxql
