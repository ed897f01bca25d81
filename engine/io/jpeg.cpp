// ITK fills what is cut or damaged in a JPEG with grey. So libjpeg first goes through it here, at an eighth of its
// size.
#include <csetjmp>
#include <cstdio>
// These need <cstdio>, and the second needs the first.
#include <jpeglib.h>
//
#include <jerror.h>

#include "io/compression.hpp"
#include "io/itk_bridge.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

class JpegCheck {
 public:
  explicit JpegCheck(Bytes file) {
    decoder_.err = jpeg_std_error(&errors_);
    decoder_.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = note;
    guarded([&] {
      jpeg_create_decompress(&decoder_);
      jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    });
  }
  JpegCheck(const JpegCheck&) = delete;
  JpegCheck& operator=(const JpegCheck&) = delete;
  ~JpegCheck() { jpeg_destroy_decompress(&decoder_); }

  Shape readHeader() {
    guarded([&] { jpeg_read_header(&decoder_, TRUE); });
    if (decoder_.num_components != 1 && decoder_.num_components != 3) {
      refuse("it is a JPEG of {} channels, such as CMYK; save it as grey or RGB", decoder_.num_components);
    }
    return {Grid::plane(decoder_.image_width, decoder_.image_height), VoxelType::uint8};
  }

  void readPixels(Reading& reading) {
    std::vector<JSAMPLE> row(3 * std::size_t{decoder_.image_width});
    decoder_.scale_denom = 8;
    guarded([&] {
      jpeg_start_decompress(&decoder_);
      for (JSAMPROW rows = row.data(); decoder_.output_scanline < decoder_.output_height;) {
        jpeg_read_scanlines(&decoder_, &rows, 1);
      }
      jpeg_finish_decompress(&decoder_);
    });
    if (strayBytes_) reading.warnings.emplace_back("it has stray bytes between its parts, so it may be damaged");
  }

 private:
  /// `steps` may hold nothing that has a destructor.
  template <typename Steps>
  void guarded(Steps steps) {
    if (setjmp(escape_) == 0) return steps();
    if (errors_.msg_code == JWRN_JPEG_EOF) refuse("it is truncated: the JPEG data stop before their end");
    std::array<char, JMSG_LENGTH_MAX> cause{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&decoder_), cause.data());
    refuse("it is damaged, or an unsupported kind of JPEG: {}", cause.data());
  }

  static void stop(j_common_ptr common) { std::longjmp(static_cast<JpegCheck*>(common->client_data)->escape_, 1); }

  static void note(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
    if (code != JWRN_EXTRANEOUS_DATA) stop(common);
    static_cast<JpegCheck*>(common->client_data)->strayBytes_ = true;
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  bool strayBytes_ = false;
};

}  // namespace

bool isJpeg(Bytes start) { return start.starts_with("\xff\xd8\xff"); }

Image readJpeg(const InputFile& file, Reading& reading) {
  const Buffer contents = file.readFrom(0);
  JpegCheck check(contents.bytes());
  // Huffman coding takes a bit or more for each block of 64 pixels.
  requireRoomFor(check.readHeader().grid.voxelCount(), file.size(), 4096);
  check.readPixels(reading);
  return readWithItk(ItkFormat::jpeg, contents.bytes(), file, reading);
}

}  // namespace voxql::io
