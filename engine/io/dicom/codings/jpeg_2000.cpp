#include <openjpeg.h>

#include "io/dicom/codings/codings.hpp"

namespace voxql::io {
namespace {

/// OpenJPEG has no stream of its own for bytes in memory.
struct CodeStream {
  static OPJ_SIZE_T read(void* room, OPJ_SIZE_T count, void* self) {
    auto& [bytes, at] = *static_cast<CodeStream*>(self);
    if (at >= bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
    count = bytes.copy(static_cast<char*>(room), count, at);
    at += count;
    return count;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* self) {
    static_cast<CodeStream*>(self)->at += count;
    return count;
  }
  static OPJ_BOOL seek(OPJ_OFF_T offset, void* self) {
    static_cast<CodeStream*>(self)->at = offset;
    return OPJ_TRUE;
  }

  Bytes bytes;
  std::size_t at = 0;
};

template <typename T>
std::unique_ptr<T, void (*)(T*)> ownedByOpenJpeg(T* made, void (*destroy)(T*)) {
  if (made == nullptr) throw std::bad_alloc();
  return {made, destroy};
}

/// Whether the decoder undoes a transform of the colours, which leaves RGB.
bool transformsColours(opj_codec_t* codec) {
  opj_codestream_info_v2_t* info = opj_get_cstr_info(codec);
  const bool transforms = info != nullptr && info->m_default_tile_info.mct != 0;
  opj_destroy_cstr_info(&info);
  return transforms;
}

}  // namespace

CodedColours decodeJpeg2000(Bytes stream, const FrameRoom& frame) {
  CodeStream source{stream};
  const auto input = ownedByOpenJpeg(opj_stream_create(1 << 16, OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(input.get(), &source, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), CodeStream::read);
  opj_stream_set_skip_function(input.get(), CodeStream::skip);
  opj_stream_set_seek_function(input.get(), CodeStream::seek);

  std::string cause = "the decoder stopped";
  // DICOM forbids the JP2 wrapper, but some programs write it.
  const OPJ_CODEC_FORMAT format = stream.starts_with('\xff') ? OPJ_CODEC_J2K : OPJ_CODEC_JP2;
  const auto codec = ownedByOpenJpeg(opj_create_decompress(format), opj_destroy_codec);
  opj_set_error_handler(
      codec.get(), [](const char* message, void* text) { *static_cast<std::string*>(text) = message; }, &cause);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  parameters.flags |= OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG;
  opj_setup_decoder(codec.get(), &parameters);
  opj_codec_set_threads(codec.get(), frame.threads > 1 ? static_cast<int>(frame.threads) : 0);

  opj_image_t* made = nullptr;
  const bool hasHeader = opj_read_header(input.get(), codec.get(), &made) != 0;
  const std::unique_ptr<opj_image_t, void (*)(opj_image_t*)> image(made, opj_image_destroy);
  if (!hasHeader) refuseStream(cause);
  const auto planes = [&] {
    const std::span all(image->comps, image->numcomps);
    for (const opj_image_comp_t& plane : all) frame.requireFit(plane.w, plane.h, all.size(), plane.prec);
    return all;
  };
  planes();
  const bool isRgb = transformsColours(codec.get());
  if (opj_decode(codec.get(), input.get(), image.get()) == 0) refuseStream(cause);
  std::size_t channel = 0;
  for (const opj_image_comp_t& plane : planes()) {
    if (plane.data == nullptr) refuseStream(cause);
    frame.put(plane.data, frame.width * frame.height, channel++, frame.channels);
  }
  return isRgb ? CodedColours{false} : CodedColours{};
}

}  // namespace voxql::io
