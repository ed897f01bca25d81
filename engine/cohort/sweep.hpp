#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxql::cohort {

/// A top-level `let` and the values that it takes, each as `--let` would be given it.
struct Sweep {
  std::string name;
  std::vector<std::string> values;

  bool operator==(const Sweep&) const = default;
};

/// One combination of the swept values.
struct SweepPoint {
  /// One for each sweep.
  std::vector<std::string> values;
  /// Its folder under the case's; empty where nothing is swept.
  std::string folder;
};

/// Reads "name=FROM:TO:STEP" or "name=A,B,C". Throws Error.
Sweep parseSweep(std::string_view text);

/// The grid, the last sweep varying fastest; one point if there is no sweep.
/// Throws Error for a repeated name or value, or a grid past the limit.
std::vector<SweepPoint> pointsOf(const std::vector<Sweep>& sweeps);

/// A swept value as a number, if it is one.
std::optional<double> sweptNumber(std::string_view value);

}  // namespace voxql::cohort
