#pragma once

#include "ops/operator.hpp"

/// The steps of this family that several operators are made of.
namespace voxql::ops {

enum class BinRule { even, otsu, wholeValues };

struct Binning {
  BinRule rule;
  std::uint32_t count;
  /// A table of doubles, and the slots in it of the range's ends.
  Buffer ends;
  std::uint32_t lowSlot = 0, highSlot = 0;
  /// For whole values: what is added to one to give its bin.
  std::int32_t offset = 0;
};

/// The 32-bit counts of a formula's values in its mask, and after them a 0.
Buffer countBins(const Call& call, const BoundFormula& chain, const Binning& binning);

/// The lowest and highest values that each group found, for finishRange.
Buffer partialRanges(const Call& call, const BoundFormula& chain);
void finishRange(const Call& call, const Buffer& partials, bool highest, const Buffer& numbers, std::uint32_t slot);

/// Each group's exact tally of a formula's values in its mask; see kernels/statistics/exact_sum.cl.
struct PartialTallies {
  Buffer buffer;
  std::uint32_t count, words;
};
PartialTallies partialTallies(const Call& call, const BoundFormula& chain, bool withSquares);

enum class Summed { values, setBits };

/// Scans of which each has as many words as the one before had set bits, a number that stays on the device.
struct ScanChain {
  /// From 1. After the first, `count` is only the most that there can be.
  std::uint32_t link = 0;
  /// Word `link` becomes the total.
  Buffer counts;
  /// Its first word for each set bit is cleared.
  Buffer next;
};

/// Exclusive prefix sums of `count` 32-bit words from word `start` on, and after them the total.
Buffer prefixSums(const Call& call, const Buffer& words, std::size_t count, Summed summed, std::uint32_t start = 0,
                  const ScanChain& chain = {});

struct SortedKeys {
  /// As ordered_key in kernels/lib/octets.cl gives them, with NaN last.
  Buffer keys;
  /// The voxels before each word of the mask, and last their count.
  Buffer offsets;
};

/// The values of an image in a mask, in rising order.
SortedKeys sortValues(const Call& call, const Field& image, const Buffer& mask);

/// Makes the call's result the quantile of an image in a mask, or with `raises` no less than that.
void findQuantile(const Call& call, const Field& image, const Buffer& mask, double q, bool raises = false);

extern const Operator volume, average, quantile;

}  // namespace voxql::ops
