#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "voxql/image.hpp"

/// Each operator as one would first write it, for one thread.
namespace voxql::bench {

/// Of radius 1.
std::vector<std::int16_t> plainMedian(const Grid& grid, std::span<const std::int16_t> image);
/// Over [0, 1).
std::vector<double> plainHistogram(std::span<const float> image, int bins);
std::vector<float> plainHaar(const Grid& grid, std::span<const float> image);
std::vector<std::uint8_t> plainLife(const Grid& grid, std::span<const std::uint8_t> start, int steps);
std::size_t plainArgmax(std::span<const float> image);
/// From the voxels of 2 through those of 1, with a spacing of 1. Infinite where there is no path.
std::vector<double> plainGeodesic(const Grid& grid, std::span<const std::uint8_t> image);

}  // namespace voxql::bench
