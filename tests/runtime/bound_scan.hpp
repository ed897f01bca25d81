#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

#include "voxql/session.hpp"

namespace voxql::test {

/// Binds `scan`: waves with noise, from about 0 to 100.
template <typename T = std::int16_t>
RunOptions boundScan(const Grid& grid = Grid::volume(37, 12, 9), unsigned seed = 1) {
  Image image(grid, voxelTypeOf<T>());
  std::mt19937 random(seed);
  std::size_t index = 0;
  for (T& voxel : image.voxels<T>()) {
    const std::size_t x = index % grid.size[0], row = index++ / grid.size[0];
    const double wave =
        std::sin(0.3 * static_cast<double>(x)) * std::cos(0.4 * static_cast<double>(row % grid.size[1]));
    voxel = static_cast<T>(45 + 40 * wave + static_cast<double>(random() % 60) / 4);
  }
  RunOptions options;
  options.images["scan"] = image;
  return options;
}

/// Profiles, and keeps no results between runs. Never destroyed, as a driver may be gone by the time that statics are.
inline Session& plainSession() {
  static auto* const session = new Session({.cacheResults = false, .profile = true});
  return *session;
}

/// `text` may use `u`, the scan's intensity.
inline Result runOnScan(const std::string& text, const RunOptions& options = boundScan(),
                        Session& session = plainSession()) {
  return session.run("let u = intensity(scan)\n" + text, options);
}

inline std::ptrdiff_t launchesOf(const Result& result, const std::string& kernel) {
  return std::ranges::count(result.profile, kernel, &LaunchProfile::kernel);
}

/// Bit for bit, except that any NaN is as good as another.
inline bool sameVoxels(const Image& a, const Image& b) {
  if (a.type() != b.type() || a.byteCount() != b.byteCount()) return false;
  if (a.type() != VoxelType::float32) return std::equal(a.data(), a.data() + a.byteCount(), b.data());
  return std::ranges::equal(a.voxels<float>(), b.voxels<float>(), [](float one, float other) {
    return std::isnan(one) ? std::isnan(other) : one == other && std::signbit(one) == std::signbit(other);
  });
}

}  // namespace voxql::test
