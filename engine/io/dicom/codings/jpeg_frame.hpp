#pragma once

// Compiled once for each build of libjpeg, whose headers come before this one.
#include "io/dicom/codings/codings.hpp"

namespace voxql::io {
namespace {

struct JpegFrameReader {
  JpegFrameReader() {
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr common) {
      std::array<char, JMSG_LENGTH_MAX> cause{};
      common->err->format_message(common, cause.data());
      refuseStream(cause.data());
    };
    // After these warnings, libjpeg makes up pixels. A last scan that only lacks its end marker is whole.
    errors.emit_message = [](j_common_ptr common, int) {
      const int code = common->err->msg_code;
      const bool inLastScan = static_cast<JpegFrameReader*>(common->client_data)->inLastScan;
      if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
          (code == JWRN_JPEG_EOF && !inLastScan)) {
        common->err->error_exit(common);
      }
    };
    jpeg.client_data = this;
    jpeg_create_decompress(&jpeg);
  }
  JpegFrameReader(const JpegFrameReader&) = delete;
  JpegFrameReader& operator=(const JpegFrameReader&) = delete;
  ~JpegFrameReader() { jpeg_destroy_decompress(&jpeg); }

  CodedColours read(Bytes stream, const FrameRoom& frame) {
    // GDCM's builds have no source for bytes in memory.
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
        ::fmemopen(const_cast<char*>(stream.data()), stream.size(), "r"), std::fclose);
    if (!file) throw std::bad_alloc();
    jpeg_stdio_src(&jpeg, file.get());
    jpeg_read_header(&jpeg, TRUE);
    frame.requireFit(jpeg.image_width, jpeg.image_height, jpeg.num_components, jpeg.data_precision);
    // Without a marker, libjpeg's colour space is a guess. Lossless encoders write markers that are not true.
    const bool isMarked = BITS_IN_JSAMPLE < 16 && (jpeg.saw_JFIF_marker || jpeg.saw_Adobe_marker);
    const CodedColours colours = isMarked ? CodedColours{jpeg.jpeg_color_space == JCS_YCbCr} : CodedColours{};
    jpeg.jpeg_color_space = jpeg.out_color_space = JCS_UNKNOWN;
    jpeg_start_decompress(&jpeg);
    inLastScan = true;
    std::vector<JSAMPLE> samples(frame.width * frame.channels);
    for (std::size_t y = 0; y < frame.height; ++y) {
      JSAMPROW row = samples.data();
      if (jpeg_read_scanlines(&jpeg, &row, 1) != 1) refuseStream("rows are missing");
      frame.put(row, samples.size(), y * samples.size());
    }
    return colours;
  }

  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  bool inLastScan = false;
};

}  // namespace
}  // namespace voxql::io
