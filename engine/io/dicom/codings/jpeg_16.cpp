// Each of these needs the one before it.
// clang-format off
#include <cstdio>
extern "C" {
#include <gdcmjpeg/16/jpeglib.h>
#include <gdcmjpeg/16/jerror.h>
}
// clang-format on

#include "io/dicom/codings/jpeg_frame.hpp"

namespace voxql::io {

CodedColours decodeJpeg16(Bytes stream, const FrameRoom& frame) { return JpegFrameReader().read(stream, frame); }

}  // namespace voxql::io
