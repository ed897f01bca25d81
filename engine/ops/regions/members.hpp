#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

/// The regions that a list of keys names. Each distinct label has a slot, in rising order, and after them comes an
/// empty slot for the keys that are no label.
class RegionSlots {
 public:
  explicit RegionSlots(const std::vector<double>& keys);

  /// With the empty one.
  std::uint32_t count() const { return labelCount_ + 1; }
  std::uint32_t slotOf(std::size_t key) const { return slots_.empty() ? static_cast<std::uint32_t>(key) : slots_[key]; }
  /// From a value for each slot to one for each key.
  Column byKey(std::vector<double> values) const;

  /// The voxels of the mask, region by region; see kernels/regions/members.cl. With no map, all are in the one region.
  Buffer gather(const Call& call, const Buffer& map, const Buffer& mask, bool onlyCorners = false) const;
  /// Launches a kernel of that file, with the arguments that follow its REGION_PARAMETERS.
  void launch(const Call& call, std::string_view kernel, std::size_t groups, const Buffer& map, const Buffer& mask,
              std::initializer_list<Argument> arguments) const;

 private:
  std::uint32_t firstLabel_ = 1, labelCount_ = 0;
  /// Both are empty where the keys are labels that follow one another.
  std::vector<std::uint32_t> labels_, slots_;
  mutable Buffer table_;
};

extern const Operator members, spreadToMask, spreadToImage, spreadToLabels;

}  // namespace voxql::ops
