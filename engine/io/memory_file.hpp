#pragma once

#include <filesystem>

#include "io/bytes.hpp"

namespace voxql::io {

/// A file in memory, for a library that opens files only by name. The process's file size limit holds for it too.
class MemoryFile {
 public:
  static bool canHold(std::uint64_t size);
  static void requireCanHold(std::uint64_t size);

  explicit MemoryFile(Bytes contents = {});
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  std::filesystem::path path() const;
  /// Refuses a file that has grown to the limit, since its writer may have lost the rest without a word.
  void requireWhole() const;

 private:
  int descriptor_;
};

}  // namespace voxql::io
