#include "core/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "voxql/error.hpp"

namespace voxql {

Grid Grid::squeezed() const {
  if (dimension != 3) return *this;
  int dropped = 2;
  while (dropped >= 0 && size[dropped] != 1) --dropped;
  if (dropped < 0) return *this;
  Grid flat = *this;
  flat.dimension = 2;
  const auto moveLast = [dropped](auto* axes) { std::rotate(axes + dropped, axes + dropped + 1, axes + 3); };
  moveLast(flat.size.data());
  moveLast(flat.spacing.data());
  for (std::size_t row = 0; row < 9; row += 3) moveLast(&flat.direction[row]);
  return flat;
}

std::string describeSize(const Grid& grid) {
  const auto [width, height, depth] = grid.size;
  return grid.dimension == 2 ? fmt::format("{}x{}", width, height) : fmt::format("{}x{}x{}", width, height, depth);
}

void requireUsable(const Grid& grid) {
  if (grid.dimension != 3 && (grid.dimension != 2 || grid.size[2] != 1)) {
    throw Error("a grid must be 3D, or 2D with a depth of 1");
  }
  if (std::ranges::min(grid.size) == 0) throw Error(fmt::format("a size of {} has no voxels", describeSize(grid)));
  const auto [width, height, depth] = grid.squeezed().size;
  const double paddedWidth = std::ceil(static_cast<double>(width) / 32) * 32;
  if (paddedWidth * static_cast<double>(height) * static_cast<double>(depth) > limits::voxels) {
    throw Error(fmt::format("a size of {} is past the limit of {} voxels (rows count in steps of 32)",
                            describeSize(grid), limits::voxels));
  }
  if (std::ranges::max(grid.size) > limits::axisLength) {
    throw Error(fmt::format("a size of {} is past the limit of {} voxels along one axis", describeSize(grid),
                            limits::axisLength));
  }
  for (int axis = 0; axis < grid.dimension; ++axis) {
    const double step = grid.spacing[axis];
    if (!(step > 0) || !std::isfinite(step)) throw Error(fmt::format("a spacing of {} is not a positive number", step));
  }
}

}  // namespace voxql
