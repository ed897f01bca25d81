#pragma once

#include "io/dicom/dicom_file.hpp"
#include "io/geometry.hpp"

namespace voxql::io {

/// What one slice says of its own geometry.
struct DicomPlane {
  explicit DicomPlane(const DicomSlice& slice);

  /// One slice deep, with its normal as the third axis.
  Grid grid;
  /// Whether it has a position and an orientation in the patient.
  bool placed = false;
  /// A warning, if its spacing is assumed or one of several.
  std::string doubt;
};

/// Whether a nuclear medicine file holds slices, as opposed to views of the patient from outside.
bool isReconstructed(const DicomFile& file);

}  // namespace voxql::io
