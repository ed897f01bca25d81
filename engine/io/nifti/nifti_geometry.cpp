// A quaternion is turned into axes and back in double precision, so that a save gives the file's own floats again.
#include <algorithm>
#include <utility>

#include "io/geometry.hpp"
#include "io/nifti/nifti.hpp"

namespace voxql::io {
namespace {

constexpr int scannerFormCode = 1;
/// For the spatial unit codes 0 to 3: unknown, m, mm and µm.
constexpr std::array<double, 4> millimetresPerNiftiUnit{1, 1e3, 1, 1e-3};

/// With a code of 0 unless it is usable.
NiftiForm checkedForm(int code, const Grid& grid, double millimetres) {
  const bool usable =
      spanSpace(axisOf(grid, 0), axisOf(grid, 1), axisOf(grid, 2)) && std::isfinite(length(grid.origin));
  return code > 0 && usable ? NiftiForm{code, grid, millimetres} : NiftiForm{};
}

NiftiForm sformOf(const NiftiHeader& header, Grid grid, double millimetres) {
  const auto column = [&](std::size_t at) {
    return scaled(mirrored({header.sform[at], header.sform[4 + at], header.sform[8 + at]}), millimetres);
  };
  std::array steps{column(0), column(1), column(2)};
  if (length(steps[2]) == 0 && grid.size[2] == 1) steps[2] = unit(cross(steps[0], steps[1]));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    grid.spacing[axis] = length(steps[axis]);
    setAxis(grid, axis, unit(steps[axis]));
  }
  grid.origin = column(3);
  return checkedForm(header.sformCode, grid, millimetres);
}

/// `grid` has the spacing.
NiftiForm qformOf(const NiftiHeader& header, Grid grid, double millimetres) {
  Vector imaginary{header.quaternion[0], header.quaternion[1], header.quaternion[2]};
  // The real part is not stored. Near a half turn, what is left for it is only the others' rounding.
  const double rest = 1 - dot(imaginary, imaginary);
  const double a = rest < 1e-7 ? 0 : std::sqrt(rest);
  const auto [b, c, d] = a == 0 ? unit(imaginary) : imaginary;
  setAxis(grid, 0, mirrored({a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)}));
  setAxis(grid, 1, mirrored({2 * (b * c - a * d), a * a - b * b + c * c - d * d, 2 * (c * d + a * b)}));
  setAxis(grid, 2, scaled(cross(axisOf(grid, 0), axisOf(grid, 1)), header.pixdim[0] < 0 ? -1 : 1));
  grid.origin = scaled(mirrored({header.quaternion[3], header.quaternion[4], header.quaternion[5]}), millimetres);
  return checkedForm(header.qformCode, grid, millimetres);
}

bool formsAgree(const Grid& sform, const Grid& qform) {
  // A quaternion in floats can be off by half of this.
  constexpr double radians = 2e-3;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sform.size[axis] > 1 && length(difference(axisOf(sform, axis), axisOf(qform, axis))) > radians) return false;
  }
  return length(difference(sform.origin, qform.origin)) <= std::ranges::min(sform.spacing) / 100;
}

/// A qform cannot shear, so it keeps the first axis, and the plane of the first two.
void writeQform(const Grid& grid, double millimetres, NiftiHeader& header) {
  const Vector x = unit(mirrored(axisOf(grid, 0)));
  const Vector z = unit(cross(x, mirrored(axisOf(grid, 1))));
  const Vector y = cross(z, x);
  header.pixdim[0] = dot(z, mirrored(axisOf(grid, 2))) < 0 ? -1 : 1;
  // Row k is the quaternion times four of its own part k, so the row of the largest part is the most exact.
  const double products[4][4] = {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
                                 {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0]},
                                 {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
                                 {x[1] - y[0], x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2]}};
  const std::size_t best = std::ranges::max(std::array{0, 1, 2, 3}, {}, [&](int part) { return products[part][part]; });
  const double factor = (products[best][0] < -1e-12 ? -0.5 : 0.5) / std::sqrt(products[best][best]);
  for (std::size_t at = 0; at < 3; ++at) {
    header.quaternion[at] = products[best][at + 1] * factor;
    header.quaternion[3 + at] = mirrored(grid.origin)[at] / millimetres;
  }
}

void writeSform(const Grid& grid, double millimetres, NiftiHeader& header) {
  for (std::size_t column = 0; column < 4; ++column) {
    const Vector values = mirrored(column < 3 ? scaled(axisOf(grid, column), grid.spacing[column]) : grid.origin);
    for (std::size_t row = 0; row < 3; ++row) header.sform[4 * row + column] = values[row] / millimetres;
  }
}

}  // namespace

ImageNotes readNiftiGeometry(const NiftiHeader& header, Grid& grid, std::vector<std::string>& warnings) {
  const std::size_t unitCode = header.units & 7;
  const double millimetres = unitCode < millimetresPerNiftiUnit.size() ? millimetresPerNiftiUnit[unitCode] : 1;
  NiftiForm sform = sformOf(header, grid, millimetres);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double step = std::abs(header.pixdim[axis + 1]) * millimetres;
    const bool given = step > 0 && std::isfinite(step);
    grid.spacing[axis] = given ? step : sform.code > 0 ? sform.grid.spacing[axis] : millimetres;
    const bool differs = sform.code > 0 && std::abs(sform.grid.spacing[axis] / grid.spacing[axis] - 1) > 1e-3;
    // Under shear, pixdim may be the distance between planes and not between voxels.
    const auto leans = [&](std::size_t other) {
      return std::abs(dot(axisOf(sform.grid, axis), axisOf(sform.grid, other % 3))) > 1e-4;
    };
    if (grid.size[axis] > 1 && (!given || (differs && !leans(axis + 1) && !leans(axis + 2)))) {
      warnings.push_back(fmt::format("the spacing of axis {} is {}, and is taken as {:.6g} mm", axis + 1,
                                     given ? "not the same in pixdim and the sform" : "missing", grid.spacing[axis]));
    }
  }
  NiftiForm qform = qformOf(header, grid, millimetres);

  const NiftiForm& form = sform.code > 0 ? sform : qform;
  if (form.code == 0 && (header.qformCode > 0 || header.sformCode > 0)) {
    warnings.emplace_back("its orientation is not valid, so the axes are taken as they are stored");
  } else if (header.sformCode > 0 && sform.code == 0) {
    warnings.emplace_back("its sform is not valid, so its qform gives its place");
  } else if (sform.code > 0 && qform.code > 0 && !formsAgree(sform.grid, qform.grid)) {
    warnings.emplace_back(
        "its sform and its qform disagree; the sform gives its place, and some viewers use the qform");
  }
  grid.origin = form.grid.origin;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // Where the sform's step is not the spacing, the direction's length makes up for it, so that both are kept.
    const double ratio = form.grid.spacing[axis] / grid.spacing[axis];
    const bool stretched = form.code > 0 && grid.size[axis] > 1 && std::abs(ratio - 1) > 1e-6;
    setAxis(grid, axis, scaled(axisOf(form.grid, axis), stretched ? ratio : 1));
    if (std::cmp_greater_equal(axis, header.dim[0])) grid.spacing[axis] = 1;
  }
  if (sform.code > 0) sform.grid = sform.grid.squeezed();
  if (qform.code > 0) qform.grid = qform.grid.squeezed();
  return {.placed = form.code > 0, .sform = sform, .qform = qform};
}

void writeNiftiGeometry(const Image& image, NiftiHeader& header) {
  const Grid& grid = image.grid();
  const ImageNotes& notes = image.notes();
  const auto fits = [&](const NiftiForm& form) { return form.code > 0 && form.grid.size == grid.size; };
  const bool carried = fits(notes.sform) || fits(notes.qform);
  const NiftiForm other{!carried && notes.placed.value_or(true) ? scannerFormCode : 0, grid};
  const NiftiForm& sform = fits(notes.sform) ? notes.sform : other;
  const NiftiForm& qform = fits(notes.qform) ? notes.qform : other;

  const double stated = (sform.code > 0 ? sform : qform).millimetresPerUnit;
  header.units = stated == millimetresPerNiftiUnit[1] ? 1 : stated == millimetresPerNiftiUnit[3] ? 3 : 2;
  const double millimetres = millimetresPerNiftiUnit[header.units];
  header.pixdim.fill(1);
  for (int axis = 0; axis < 3; ++axis) {
    header.pixdim[axis + 1] = (axis < grid.dimension ? grid : qform.grid).spacing[axis] / millimetres;
  }
  header.sformCode = sform.code;
  header.qformCode = qform.code;
  writeSform(sform.grid, millimetres, header);
  writeQform(qform.grid, millimetres, header);
}

}  // namespace voxql::io
