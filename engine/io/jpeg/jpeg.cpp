// ITK fills what is cut or damaged in a JPEG with grey, and prints about lesser flaws. Telling either needs libjpeg to
// decode the file, so its pixels are kept. The spacing is ITK's.
#include <csetjmp>
#include <cstdio>
// After <cstdio>, which it needs.
#include <jpeglib.h>
// After <jpeglib.h>, whose settings number its messages.
#include <jerror.h>

#include "io/compression.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

class JpegDecoder {
 public:
  explicit JpegDecoder(Bytes file) {
    decoder_.err = jpeg_std_error(&errors_);
    decoder_.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = note;
    guarded([&] {
      jpeg_create_decompress(&decoder_);
      jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    });
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&decoder_); }

  Shape readHeader() {
    guarded([&] { jpeg_read_header(&decoder_, TRUE); });
    if (decoder_.num_components != 1 && decoder_.num_components != 3) {
      refuse("it is a JPEG of {} channels, such as CMYK; save it as grey or RGB", decoder_.num_components);
    }
    Grid grid = Grid::plane(decoder_.image_width, decoder_.image_height);
    if ((decoder_.density_unit == 1 || decoder_.density_unit == 2) && decoder_.X_density > 0 &&
        decoder_.Y_density > 0) {
      const double millimetres = decoder_.density_unit == 1 ? 25.4 : 10;
      grid.spacing = {millimetres / decoder_.X_density, millimetres / decoder_.Y_density, 1};
    }
    return {grid, VoxelType::uint8, static_cast<std::uint64_t>(decoder_.num_components)};
  }

  void readPixels(Image& image, ReadContext& context) {
    JSAMPROW row = image.voxels<JSAMPLE>().data();
    const std::size_t rowBytes = image.grid().size[0] * image.channels();
    guarded([&] {
      jpeg_start_decompress(&decoder_);
      while (decoder_.output_scanline < decoder_.output_height)
        row += rowBytes * jpeg_read_scanlines(&decoder_, &row, 1);
      jpeg_finish_decompress(&decoder_);
    });
    if (strayBytes_) context.warnings.emplace_back("it has stray bytes between its parts, so it may be damaged");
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

  static void stop(j_common_ptr common) { std::longjmp(static_cast<JpegDecoder*>(common->client_data)->escape_, 1); }

  static void note(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
    if (code != JWRN_EXTRANEOUS_DATA) stop(common);
    static_cast<JpegDecoder*>(common->client_data)->strayBytes_ = true;
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  bool strayBytes_ = false;
};

}  // namespace

bool isJpeg(Bytes start) { return start.starts_with("\xff\xd8\xff"); }

Image readJpeg(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  JpegDecoder decoder(contents.bytes());
  const Shape shape = decoder.readHeader();
  // Huffman coding takes a bit or more for each block of 64 pixels.
  requireRoomFor(shape.grid.voxelCount(), file.size(), 4096);
  Image image = context.newImage(shape);
  decoder.readPixels(image, context);
  return image;
}

}  // namespace voxql::io
