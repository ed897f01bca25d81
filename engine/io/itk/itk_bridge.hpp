#pragma once

#include <functional>

#include "io/read_context.hpp"

/// ITK's readers and writers, on bytes in memory and on any thread. Only checked bytes may be given to them.
namespace voxql::io {

enum class ItkFormat { nrrd, metaImage, png, jpeg, bmp, tiff };

/// `original` is read in place of `header` or `checked` only where a file size limit forbids a copy in memory.
Shape describeWithItk(ItkFormat format, Bytes header, const OpenFile& original, ReadContext& context);
Image readWithItk(ItkFormat format, Bytes checked, const OpenFile& original, ReadContext& context);

std::string encodeWithItk(ItkFormat format, const Image& image);

/// Fills the room with the pixels of a DICOM file. It can abort the process, so call it only through runIsolated.
using DicomDecoder = std::function<void(Bytes file, Room pixels)>;
DicomDecoder newDicomDecoder();

}  // namespace voxql::io
