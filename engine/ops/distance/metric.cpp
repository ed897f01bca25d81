#include "ops/distance/metric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxql {

/// Euclid's algorithm, which is exact on floating-point numbers.
static double commonMeasure(double a, double b) {
  while (b != 0) a = std::exchange(b, std::fmod(a, b));
  return a;
}

Metric::Metric(const PlacedGrid& grid) {
  double measure = 0;
  long double diagonalSquared = 0;
  for (int axis = 0; axis < grid.dimension; ++axis) {
    measure = commonMeasure(grid.spacing[axis], measure);
    const long double extent = static_cast<long double>(grid.spacing[axis]) * grid.wholeSize.value_or(grid.size)[axis];
    diagonalSquared += extent * extent;
  }
  const long double unit = std::max(static_cast<long double>(measure) * measure, diagonalSquared / 0x1p61L);
  unitSquared = static_cast<double>(unit);
  wide = diagonalSquared / unit >= 0x1p30L;
  for (int axis = 0; axis < grid.dimension; ++axis) {
    const long double step = grid.spacing[axis];
    weights[axis] = std::max<std::uint64_t>(1, std::llround(step * step / unit));
    lastIndex[axis] = grid.size[axis] - 1;
    largest += weights[axis] * lastIndex[axis] * lastIndex[axis];
  }
}

float Metric::distance(std::uint64_t square) const {
  return static_cast<float>(std::sqrt(static_cast<double>(square) * unitSquared));
}

std::uint64_t Metric::squareWithin(float radius) const {
  std::uint64_t low = 0;
  for (std::uint64_t high = largest; low < high;) {
    const std::uint64_t middle = high - (high - low) / 2;
    if (distance(middle) <= radius) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

float furthestWithin(double radius, bool isOpen) {
  const auto rounded = static_cast<float>(radius);
  return isOpen ? std::nextafter(rounded, -INFINITY) : rounded;
}

std::uint32_t Metric::reach(int axis, std::uint64_t square) const {
  const std::uint64_t most = std::min(square / weights[axis], lastIndex[axis] * lastIndex[axis]);
  // Exact, since `most` is below 2^40.
  return static_cast<std::uint32_t>(std::sqrt(static_cast<double>(most)));
}

}  // namespace voxql
