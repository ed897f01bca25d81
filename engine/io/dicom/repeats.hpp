#pragma once

#include "io/dicom/dicom_file.hpp"
#include "io/read_context.hpp"

namespace voxql::io {

/// Whether frames that state no positions show one place again and again, as opposed to slices of a volume.
bool isFilm(const DicomSlice& first);

/// Gives each slice its `volume`, in the order of time, once all have their `z`. Returns how many volumes there are.
/// Refuses slices that do not make whole volumes.
std::size_t numberRepeats(std::vector<DicomSlice>& slices, ReadContext& context);

}  // namespace voxql::io
