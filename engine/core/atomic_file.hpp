#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace voxql {

/// New contents for `path`, kept beside it until commit(). Unless that is called, the old file stays as it is.
/// A link is written through, and a replaced file's mode is kept. A device or a pipe is written directly.
/// Makes missing folders. Every step throws Error with the path and the system's reason.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void append(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(int reason) const;

  std::filesystem::path path_;
  /// The path with links followed; empty when writing directly.
  std::filesystem::path target_;
  /// Empty while the file has no name, so that a kill leaves nothing behind.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// A StagedFile in one step, so that a failure or a kill leaves the old file whole.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

/// A file or a pipe, up to `most` bytes. If it cannot be read there is nothing, and errno says why.
std::optional<std::string> readFile(const std::filesystem::path& path, std::size_t most = SIZE_MAX);

}  // namespace voxql
