#pragma once

#include <functional>

#include "io/read_context.hpp"

namespace voxql::io {

/// Fills the room with the pixels of a DICOM file. It can abort the process, so call it only through runIsolated.
using DicomDecoder = std::function<void(Bytes file, Room pixels)>;
DicomDecoder newDicomDecoder();

}  // namespace voxql::io
