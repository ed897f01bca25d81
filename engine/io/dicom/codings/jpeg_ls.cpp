#include <charls/charls.h>

#include "io/dicom/codings/codings.hpp"

namespace voxql::io {

CodedColours decodeJpegLs(Bytes stream, const FrameRoom& frame) try {
  // CharLS stops at a marker, but can spin for minutes where damaged data just end.
  const std::string ended = std::string(stream) + "\xff\xd9";
  const charls::jpegls_decoder decoder(ended, true);
  const charls::frame_info& info = decoder.frame_info();
  frame.requireFit(info.width, info.height, info.component_count, info.bits_per_sample);
  ByteBuffer samples(decoder.destination_size());
  decoder.decode(samples.room().data(), samples.room().size());
  frame.putAll(samples, decoder.interleave_mode() == charls::interleave_mode::none);
  return {};
} catch (const charls::jpegls_error& error) {
  refuseStream(error.what());
}

}  // namespace voxql::io
