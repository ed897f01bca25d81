// ITK's NiftiImageIO opens files by name, one thread at a time, and refuses shear and NIfTI-2. So its choice between
// the two forms is made here, on the matrices of its own NIfTI library, and a test compares the two.
#include <nifti1_io.h>

#include <algorithm>

#include "io/geometry.hpp"
#include "io/nifti/nifti.hpp"

namespace voxql::io {
namespace {

/// A qform or an sform, in LPS space and in the file's units.
struct Form {
  std::array<Vector, 3> steps;
  Vector origin;
};

/// Between NIfTI's RAS space and LPS, either way. Subtracting from 0 makes no negative zero.
Vector mirrored(const Vector& point) { return {0 - point[0], 0 - point[1], point[2]}; }

Vector columnOf(const mat44& matrix, std::size_t column) {
  return {matrix.m[0][column], matrix.m[1][column], matrix.m[2][column]};
}

std::optional<Form> ifUsable(const Form& form) {
  const auto& [x, y, z] = form.steps;
  return spanSpace(x, y, z) && std::isfinite(length(form.origin)) ? std::optional(form) : std::nullopt;
}

std::optional<Form> qformOf(const NiftiHeader& header) {
  if (header.qformCode <= 0) return {};
  const auto [b, c, d, x, y, z] = header.quaternion;
  const mat44 turn = nifti_quatern_to_mat44(static_cast<float>(b), static_cast<float>(c), static_cast<float>(d), 0, 0,
                                            0, 1, 1, 1, header.pixdim[0] < 0 ? -1 : 1);
  return ifUsable(
      {{mirrored(columnOf(turn, 0)), mirrored(columnOf(turn, 1)), mirrored(columnOf(turn, 2))}, mirrored({x, y, z})});
}

std::optional<Form> sformOf(const NiftiHeader& header) {
  if (header.sformCode <= 0) return {};
  const auto column = [&](std::size_t at) {
    return mirrored({header.sform[at], header.sform[4 + at], header.sform[8 + at]});
  };
  Form form{{column(0), column(1), column(2)}, column(3)};
  if (length(form.steps[2]) == 0 && (header.dim[0] < 3 || header.dim[3] == 1)) {
    form.steps[2] = unit(cross(form.steps[0], form.steps[1]));
  }
  return ifUsable(form);
}

/// The largest cosine between two axes.
double shearOf(const Form& form) {
  const Vector x = unit(form.steps[0]);
  const Vector y = unit(form.steps[1]);
  const Vector z = unit(form.steps[2]);
  return std::max({std::abs(dot(x, y)), std::abs(dot(x, z)), std::abs(dot(y, z))});
}

constexpr double formTolerance = 1e-4;

bool prefersSform(const NiftiHeader& header, const Form& sform, const Form& qform) {
  const double shear = shearOf(sform);
  if (header.sformCode == NIFTI_XFORM_SCANNER_ANAT && shear <= formTolerance) return true;
  // A qform cannot shear. Where it is only the sform's rigid likeness, the sform is the truth.
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (length(difference(unit(sform.steps[axis]), qform.steps[axis])) > formTolerance + 2 * shear) return false;
  }
  return length(difference(sform.origin, qform.origin)) <= formTolerance;
}

double millimetresPerUnit(const NiftiHeader& header) {
  const int units = XYZT_TO_SPACE(header.units);
  return units == NIFTI_UNITS_METER ? 1e3 : units == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

}  // namespace

void readNiftiGeometry(const NiftiHeader& header, Grid& grid, std::vector<std::string>& warnings) {
  const auto qform = qformOf(header);
  auto sform = sformOf(header);
  if (sform && qform && !prefersSform(header, *sform, *qform)) sform.reset();
  const auto& form = sform ? sform : qform;
  if (!form && (header.qformCode > 0 || header.sformCode > 0)) {
    warnings.emplace_back("its orientation is not valid, so the axes are taken as they are stored");
  }
  const double millimetres = millimetresPerUnit(header);
  if (form) grid.origin = scaled(form->origin, millimetres);

  for (int axis = 0; axis < 3; ++axis) {
    const double formStep = sform ? length(sform->steps[axis]) : 1;
    double step = std::abs(header.pixdim[axis + 1]);
    const bool given = step > 0 && std::isfinite(step);
    if (!given) step = formStep;
    if (form) setAxis(grid, axis, unit(form->steps[axis]));
    if (axis >= header.dim[0]) continue;
    grid.spacing[axis] = step * millimetres;
    const double mismatch = sform ? std::abs(formStep / step - 1) : 0;
    if (sform && mismatch > 1e-6 && shearOf(*sform) > formTolerance) {
      // Under shear, pixdim may be the distance between planes and not between voxels. This keeps both.
      setAxis(grid, axis, scaled(sform->steps[axis], 1 / step));
    } else if (grid.size[axis] > 1 && (!given || mismatch > 1e-3)) {
      warnings.push_back(fmt::format("the spacing of axis {} is {}, and is taken as {:.6g} mm", axis + 1,
                                     given ? "not the same in pixdim and the sform" : "missing", grid.spacing[axis]));
    }
  }
}

void writeNiftiGeometry(const Grid& grid, NiftiHeader& header) {
  mat44 directions{};
  const Vector origin = mirrored(grid.origin);
  header.pixdim.fill(1);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Vector direction = mirrored(axisOf(grid, axis));
    for (std::size_t row = 0; row < 3; ++row) {
      directions.m[row][axis] = static_cast<float>(direction[row]);
      header.sform[4 * row + axis] = direction[row] * grid.spacing[axis];
    }
    header.pixdim[axis + 1] = grid.spacing[axis];
    header.sform[4 * axis + 3] = origin[axis];
  }
  float b = 0;
  float c = 0;
  float d = 0;
  float handedness = 1;
  nifti_mat44_to_quatern(directions, &b, &c, &d, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &handedness);
  header.quaternion = {b, c, d, origin[0], origin[1], origin[2]};
  header.pixdim[0] = handedness;
  header.qformCode = header.sformCode = NIFTI_XFORM_SCANNER_ANAT;
  header.units = NIFTI_UNITS_MM;
}

}  // namespace voxql::io
