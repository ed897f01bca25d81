#include "io/tiff/tiff_file.hpp"

#include <cstdio>

namespace voxql::io {

TiffFile::TiffFile(Bytes contents, const char* mode) : contents_(contents) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), noteError, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), noteWarning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(16 * contents.size() + (64 << 20)));
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return static_cast<TiffFile*>(self)->contents_.size(); };
  tiff_.reset(TIFFClientOpenExt("TIFF", mode, this, read, write, seek, close, size, nullptr, nullptr, options.get()));
  require(tiff_ != nullptr);
}

bool TiffFile::nextPage() {
  if (TIFFLastDirectory(handle()) != 0) return false;
  error_ = {};
  require(TIFFReadDirectory(handle()) != 0);
  ++page_;
  return true;
}

void TiffFile::turnTo(std::size_t page) {
  while (page_ < page) require(nextPage());
}

void TiffFile::readBlock(std::uint32_t index, Room room, std::uint64_t shift) {
  if (shift > 0) {
    std::ranges::copy(slice(contents_, TIFFGetStrileOffset(handle(), index) + shift, room.size()), room.begin());
    const std::endian order = TIFFIsBigEndian(handle()) != 0 ? std::endian::big : std::endian::little;
    return convertByteOrder(room, tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8, order);
  }
  requireBytes(contents_.size(), TIFFGetStrileOffset(handle(), index), TIFFGetStrileByteCount(handle(), index));
  error_ = {};
  std::ranges::fill(room, '\0');
  const auto unpack = TIFFIsTiled(handle()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const auto size = static_cast<tmsize_t>(room.size());
  require(unpack(handle(), index, room.data(), size) == size && error_[0] == '\0');
}

tmsize_t TiffFile::read(thandle_t self, void* to, tmsize_t count) {
  auto& file = *static_cast<TiffFile*>(self);
  const std::size_t from = std::min<std::uint64_t>(file.position_, file.contents_.size());
  const auto copied = static_cast<tmsize_t>(file.contents_.copy(static_cast<char*>(to), count, from));
  file.position_ += copied;
  file.readPastEnd_ |= copied < count;
  return copied;
}

tmsize_t TiffFile::write(thandle_t self, void* from, tmsize_t count) {
  auto& file = *static_cast<TiffFile*>(self);
  if (file.written_.size() < file.position_) file.written_.resize(file.position_);
  file.contents_ = file.written_.replace(file.position_, count, static_cast<const char*>(from), count);
  file.position_ += count;
  return count;
}

toff_t TiffFile::seek(thandle_t self, toff_t offset, int whence) {
  auto& file = *static_cast<TiffFile*>(self);
  return file.position_ = offset + (whence == SEEK_CUR   ? file.position_
                                    : whence == SEEK_END ? file.contents_.size()
                                                         : 0);
}

int TiffFile::noteError(TIFF*, void* self, const char*, const char* format, va_list values) {
  auto& error = static_cast<TiffFile*>(self)->error_;
  if (error[0] == '\0') std::vsnprintf(error.data(), error.size(), format, values);
  return 1;
}

int TiffFile::noteWarning(TIFF* tiff, void* self, const char* module, const char* format, va_list values) {
  // These decoders only warn about damage, and make up the pixels.
  const Bytes source = module != nullptr ? module : "";
  const bool damage = source == "JPEGLib" || source.starts_with("Fax") || source == "PackBitsDecode";
  return damage ? noteError(tiff, self, module, format, values) : 1;
}

void TiffFile::require(bool succeeded) const {
  if (readPastEnd_) refuse("it is truncated: it refers to data past its end, at {} bytes", contents_.size());
  if (!succeeded) refuse("it is a damaged or unsupported TIFF{}{}", error_[0] != '\0' ? ": " : "", error_.data());
}

}  // namespace voxql::io
