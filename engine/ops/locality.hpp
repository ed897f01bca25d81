#pragma once

#include <optional>
#include <vector>

#include "ops/term.hpp"

/// What operators tell the pass "loops".
namespace voxql {

/// So many voxels along each axis, and then so many mm.
struct Reach {
  double steps = 0, millimetres = 0;
};

/// When an operator gives the same bits on a window as on the whole grid. The parts of formulas need not say.
struct Locality {
  /// How far from a voxel its operands can change its result, if that is known.
  std::optional<Reach> (*reach)(Term) = nullptr;
  /// Or else the masks that a window must hold whole, with a voxel to spare. It reads its other operands only inside
  /// those, and a mask that it gives lies inside them.
  std::vector<std::size_t> within;
  /// Whether the window may hold the mask's complement instead.
  bool byOutline = false;
};

inline std::optional<Reach> oneStep(Term) { return Reach{1}; }
inline std::optional<Reach> radiusInSteps(Term term) {
  const std::optional<double> radius = term[1].constant();
  return radius >= 0 ? std::optional(Reach{*radius}) : std::nullopt;
}

/// The operands of a measurement of one region, in terms that are the same for every region.
struct RegionSplit {
  /// A region is where `map` has one of the `keys`, which ops::slotsOf has numbered.
  Term keys, slots, map;
  /// What the operands are inside the region.
  Term mask;
  std::optional<Term> image;
  /// And outside it, unless the mask is empty there.
  std::optional<Term> outerMask, outerImage;
};

/// Gives the list of a measurement's values for each key, if it can.
using RegionRule = std::optional<Term> (*)(Term measurement, const RegionSplit&);

}  // namespace voxql
