#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/bytes.hpp"

namespace voxql::io {

/// A file in memory, for a library that opens files only by name. The process's file size limit holds for it too.
class MemoryFile {
 public:
  static bool canHold(std::uint64_t size);

  explicit MemoryFile(Bytes contents = {});
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  std::filesystem::path path() const;

 private:
  int descriptor_;
};

/// What `write` puts into the file that it is given. That is a pipe, which neither fills up nor has a size limit.
std::string captureFile(const std::function<void(const std::filesystem::path&)>& write);

/// Reads until the end, and keeps about the first `most` bytes.
std::string drain(int descriptor, std::size_t most = std::string::npos);

}  // namespace voxql::io
