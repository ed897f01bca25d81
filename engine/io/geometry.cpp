#include "io/geometry.hpp"

#include <fmt/core.h>

namespace voxql::io {

void mendGeometry(Grid& grid, std::vector<std::string>& warnings) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double step = grid.spacing[axis];
    if (step < 0) setAxis(grid, axis, scaled(axisOf(grid, axis), -1));
    if (!std::isfinite(grid.origin[axis])) grid.origin[axis] = 0;
    grid.spacing[axis] = std::isnormal(step) ? std::abs(step) : 1;
    if (!std::isnormal(step) && grid.size[axis] > 1) {
      warnings.push_back(fmt::format("the spacing of axis {} is {}, and is taken as 1 mm", axis + 1, step));
    }
  }
  const auto spans = [&] { return spanSpace(axisOf(grid, 0), axisOf(grid, 1), axisOf(grid, 2)); };
  if (!spans() && grid.size[2] == 1) setAxis(grid, 2, unit(cross(axisOf(grid, 0), axisOf(grid, 1))));
  if (!spans()) {
    grid.direction = Grid{}.direction;
    warnings.emplace_back("its orientation is not valid, so the axes are taken as they are stored");
  }
}

double millimetresPer(std::string_view unitName) {
  if (unitName == "um" || unitName == "µm" || unitName == "micron" || unitName == "microns") return 1e-3;
  return unitName == "m" ? 1e3 : unitName == "cm" ? 10 : unitName == "nm" ? 1e-6 : 1;
}

}  // namespace voxql::io
