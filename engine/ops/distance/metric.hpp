#pragma once

#include <array>
#include <cstdint>

#include "core/space.hpp"

namespace voxql {

/// Squared distances as whole numbers: the sum over the axes of weight * offset^2, in units of `unitSquared` mm^2.
///
/// Whole numbers make every exact method agree, on every device, so a transform and a dilation cut at the same voxels.
/// The weights are exact where the spacings have a common measure that is not too fine, and else are rounded to at
/// least 21 bits.
struct Metric {
  /// The distance where there is nothing to be near.
  static constexpr float far = 1.8446743e19F;

  /// A window has the weights of its whole grid.
  explicit Metric(const PlacedGrid& grid);

  /// In mm, rounded as the kernels round it.
  float distance(std::uint64_t square) const;
  /// The greatest square, up to `largest`, whose distance is at most `radius`, which is not negative.
  std::uint64_t squareWithin(float radius) const;
  /// The greatest offset along an axis, within the image, whose square is at most `square`.
  std::uint32_t reach(int axis, std::uint64_t square) const;

  std::array<std::uint64_t, 3> weights{1, 1, 1};
  std::array<std::uint64_t, 3> lastIndex{};
  double unitSquared = 1;
  /// From corner to corner.
  std::uint64_t largest = 0;
  /// Whether squares need 64 bits. Else they are below 2^30.
  bool wide = false;
};

/// The greatest float32 distance that is at most `radius`, or with `isOpen` below it.
float furthestWithin(double radius, bool isOpen);

}  // namespace voxql
