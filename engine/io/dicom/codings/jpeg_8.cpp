// Each of these needs the one before it.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "io/dicom/codings/jpeg_frame.hpp"

namespace voxql::io {

CodedColours decodeJpeg8(Bytes stream, const FrameRoom& frame) { return JpegFrameReader().read(stream, frame); }

}  // namespace voxql::io
