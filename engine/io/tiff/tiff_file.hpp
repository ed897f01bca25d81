#pragma once

#include <tiffio.h>

#include <string>

#include "io/bytes.hpp"

namespace voxql::io {

/// A TIFF in memory, opened so that libtiff prints nothing and no read past its end goes unnoticed.
class TiffFile {
 public:
  /// The modes "w" and "w8" make a new TIFF or BigTIFF, which is in written().
  explicit TiffFile(Bytes contents, const char* mode = "rm");
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* handle() const { return tiff_.get(); }
  std::uint64_t size() const { return contents_.size(); }
  std::string& written() { return written_; }

  template <typename T>
  T tag(std::uint32_t number, T otherwise = {}) const {
    TIFFGetField(handle(), number, &otherwise);
    return otherwise;
  }

  /// False at the last page.
  bool nextPage();
  /// Goes on to a page that is not an earlier one. The first is 0.
  void turnTo(std::size_t page);
  /// Unpacks a tile, or a strip where there are no tiles. With a `shift`, it takes the bare pixels that lie that many
  /// bytes further on.
  void readBlock(std::uint32_t index, Room room, std::uint64_t shift);
  /// Refuses with libtiff's own words.
  void require(bool succeeded) const;

 private:
  static tmsize_t read(thandle_t self, void* to, tmsize_t count);
  static tmsize_t write(thandle_t self, void* from, tmsize_t count);
  static toff_t seek(thandle_t self, toff_t offset, int whence);
  static int noteError(TIFF*, void* self, const char* module, const char* format, va_list values);
  static int noteWarning(TIFF*, void* self, const char* module, const char* format, va_list values);

  std::string written_;
  Bytes contents_;
  std::uint64_t position_ = 0;
  std::size_t page_ = 0;
  bool readPastEnd_ = false;
  std::array<char, 200> error_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace voxql::io
