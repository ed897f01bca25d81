#pragma once

#include "io/dicom/dicom_file.hpp"
#include "io/read_context.hpp"

namespace voxql::io {

/// What a file of a class that has no pixels is, such as "an RT structure set (RTSTRUCT)". Empty for any other.
Bytes kindWithoutPixels(const DicomFile& file);

/// The image in the files of one series. `choice` names a segment, or is empty.
Image readDicomImages(const std::vector<const DicomFile*>& files, Bytes choice, ReadContext& context);

}  // namespace voxql::io
