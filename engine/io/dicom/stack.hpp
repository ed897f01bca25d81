#pragma once

#include "io/dicom/dicom_file.hpp"
#include "io/read_context.hpp"

namespace voxql::io {

/// The slices of an image, each in its place.
struct DicomStack {
  Shape shape(VoxelType type, std::size_t channels = 1) const;

  /// The first file, which speaks for all.
  const DicomFile* file;
  /// They ascend along their normal.
  std::vector<DicomSlice> slices;
  Grid grid;
  bool placed = false;
  std::size_t volumes = 1;
};

/// Gives each slice its `z`; several may share one. Refuses slices that do not lie evenly along one line.
/// Only a segmentation, which leaves out its empty slices, may have gaps.
DicomStack stackSlices(std::vector<DicomSlice> slices, bool isSegmentation, ReadContext& context);

}  // namespace voxql::io
