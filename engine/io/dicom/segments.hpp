#pragma once

#include "io/dicom/stack.hpp"

namespace voxql::io {

bool isSegmentation(const DicomFile& file);

/// With a `choice`, only that segment, on the grid of them all.
Image readSegments(DicomStack stack, Bytes choice, ReadContext& context);

}  // namespace voxql::io
