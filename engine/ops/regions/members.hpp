#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

/// Numbers the regions that a list of keys names. Each distinct label has a slot, in rising order, and after them comes
/// an empty slot for the keys that are no label. Its result is the count of labels and the first; and unless the keys
/// are labels that follow one another, each label and each key's slot.
extern const Operator slotsOf;

/// A view of that result.
class RegionSlots {
 public:
  /// One region, where there are too few numbers.
  explicit RegionSlots(std::span<const double> slots = {});

  /// With the empty one.
  std::uint32_t count() const { return labelCount_ + 1; }
  std::size_t slotOf(std::size_t key) const { return slots_.empty() ? key : static_cast<std::size_t>(slots_[key]); }
  /// From a value for each slot to one for each key.
  Column byKey(std::vector<double> values) const;

  /// The voxels of the mask, region by region; see kernels/regions/members.cl. With no map, all are in the one region.
  Buffer gather(const Call& call, const Buffer& map, const Buffer& mask, bool onlyCorners = false) const;
  /// Launches a kernel of that file, with the arguments that follow its REGION_PARAMETERS.
  void launch(const Call& call, std::string_view kernel, std::size_t groups, const Buffer& map, const Buffer& mask,
              std::initializer_list<Argument> arguments) const;

 private:
  std::uint32_t labelCount_ = 1, firstLabel_ = 1;
  std::span<const double> labels_, slots_;
  mutable Buffer table_;
};

extern const Operator members, spreadToMask, spreadToImage, spreadToLabels;

}  // namespace voxql::ops
