#pragma once

#include "ops/call.hpp"

namespace voxql::ops {

struct Binning {
  enum class Rule { even, otsu, wholeValues };

  Rule rule;
  std::uint32_t count;
  /// A table of doubles, and the slots in it of the range's ends.
  Buffer ends;
  std::uint32_t lowSlot = 0;
  std::uint32_t highSlot = 0;
  /// For whole values: what is added to one to give its bin.
  std::int32_t offset = 0;
};

/// The 32-bit counts of a formula's values in its mask, and after them a 0.
Buffer countBins(const Call& call, const BoundFormula& chain, const Binning& binning);

}  // namespace voxql::ops
