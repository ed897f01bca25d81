#pragma once

#include <filesystem>
#include <string>

#include "io/bytes.hpp"

namespace voxql::io {

/// An open, regular file. It is read and not mapped, since a mapped file that shrinks kills the process.
class OpenFile {
 public:
  explicit OpenFile(std::filesystem::path path);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  /// The first `count` bytes, or all if there are fewer.
  std::string start(std::size_t count) const;
  ByteBuffer readFrom(std::uint64_t offset) const;
  void readInto(Room room, std::uint64_t offset) const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

/// Calls `read` with a file that a header refers to, and names that file in any refusal.
template <typename Reader>
auto withDataFile(const std::filesystem::path& path, Reader read) {
  try {
    return read(OpenFile(path));
  } catch (const Fault& fault) {
    refuse("its data file {}: {}", path.string(), fault.what());
  }
}

/// Refuses with the system's words for an errno value.
[[noreturn]] void refuseForSystem(int reason);

}  // namespace voxql::io
