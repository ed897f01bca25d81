#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "voxql/image.hpp"

namespace voxql::io {

using Vector = std::array<double, 3>;

inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Vector& a) { return std::sqrt(dot(a, a)); }
inline Vector scaled(const Vector& a, double factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }
inline Vector unit(const Vector& a) { return {a[0] / length(a), a[1] / length(a), a[2] / length(a)}; }
inline Vector difference(const Vector& a, const Vector& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Between RAS space and LPS, either way. Subtracting from 0 makes no negative zero.
inline Vector mirrored(const Vector& point) { return {0 - point[0], 0 - point[1], point[2]}; }

inline Vector axisOf(const Grid& grid, std::size_t axis) {
  return {grid.direction[axis], grid.direction[3 + axis], grid.direction[6 + axis]};
}

inline void setAxis(Grid& grid, std::size_t axis, const Vector& direction) {
  for (std::size_t row = 0; row < 3; ++row) grid.direction[3 * row + axis] = direction[row];
}

/// Whether three directions span space; false if any is not finite.
inline bool spanSpace(const Vector& a, const Vector& b, const Vector& c) {
  return std::abs(dot(cross(unit(a), unit(b)), unit(c))) > 1e-6;
}

/// Turns round an axis of negative spacing. A spacing or an orientation that cannot be is replaced, with a warning.
void mendGeometry(Grid& grid, std::vector<std::string>& warnings);

constexpr double millimetresPerInch = 25.4;

/// The length of a unit such as "um" or "micrometres". No name stands for mm, and so, with a warning, does an unknown
/// one.
double millimetresPer(std::string_view unitName, std::vector<std::string>& warnings);

/// For a spacing that comes from a picture's dots per inch.
void warnOfPrintResolution(double spacing, std::vector<std::string>& warnings);

/// How many axes a file needs for this grid. A slice that lies elsewhere in space than a plain picture needs three.
inline std::size_t storedRank(const Grid& grid) {
  const bool plain = grid.origin[2] == 0 && grid.spacing[2] == 1 && axisOf(grid, 0)[2] == 0 && axisOf(grid, 1)[2] == 0;
  return grid.dimension == 2 && plain ? 2 : 3;
}

}  // namespace voxql::io
