#include "io/geometry.hpp"

#include "io/header_text.hpp"

namespace voxql::io {

void mendGeometry(Grid& grid, std::vector<std::string>& warnings) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double step = grid.spacing[axis];
    if (step < 0) setAxis(grid, axis, scaled(axisOf(grid, axis), -1));
    if (!std::isfinite(grid.origin[axis])) grid.origin[axis] = 0;
    grid.spacing[axis] = std::isnormal(step) ? std::abs(step) : 1;
    if (!std::isnormal(step) && grid.size[axis] > 1) {
      warnings.push_back(fmt::format("the spacing of axis {} is missing or not valid, and is taken as 1 mm", axis + 1));
    }
  }
  const auto spans = [&] { return spanSpace(axisOf(grid, 0), axisOf(grid, 1), axisOf(grid, 2)); };
  if (!spans() && grid.size[2] == 1) setAxis(grid, 2, unit(cross(axisOf(grid, 0), axisOf(grid, 1))));
  if (!spans()) {
    grid.direction = Grid{}.direction;
    warnings.emplace_back("its orientation is not valid, so the axes are taken as they are stored");
  }
}

double millimetresPer(std::string_view unitName, std::vector<std::string>& warnings) {
  // The micro sign and the angstrom come in two characters of Unicode each, in Latin-1, and as ImageJ escapes them.
  constexpr std::pair<double, std::string_view> units[] = {
      {1e6, "km kilometer"},
      {1e3, "m meter"},
      {1e2, "dm decimeter"},
      {millimetresPerInch, "in inch inche"},
      {10, "cm centimeter"},
      {1, "mm millimeter ?"},
      {1e-3, "um micrometer micron \u00b5m \u03bcm \xb5m \\u00b5m \\u03bcm"},
      {1e-6, "nm nanometer"},
      {1e-7, "angstrom \u00c5 \u212b \xc5 \\u00c5 \\u212b"},
      {1e-9, "pm picometer"},
  };
  std::string name = lowerCase(trimmed(unitName));
  if (name.size() > 4 && name.ends_with('s')) name.pop_back();
  if (name.ends_with("metre")) name.replace(name.size() - 2, 2, "er");
  for (const auto& [millimetres, names] : units) {
    if (std::ranges::count(wordsOf(names), name) > 0) return millimetres;
  }
  const std::string warning =
      fmt::format("its unit of length, \"{}\", is not known, and is taken for mm", excerpt(unitName));
  if (!name.empty() && std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  return 1;
}

void warnOfPrintResolution(double spacing, std::vector<std::string>& warnings) {
  warnings.push_back(
      fmt::format("its spacing of {:.3g} mm comes from a resolution of {:.4g} dpi, which seldom describes "
                  "the subject; --spacing sets another",
                  spacing, millimetresPerInch / spacing));
}

}  // namespace voxql::io
