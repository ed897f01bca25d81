#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>
#include <utility>

#include "core/system/process.hpp"
#include "core/text.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

namespace fs = std::filesystem;

constexpr mode_t newFileMode = 0666;
constexpr int linksFollowed = 40;

fs::path folderOf(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// The descriptor of this process that a path such as /dev/fd/1 stands for.
std::optional<int> descriptorNamed(const fs::path& path) {
  const std::optional<int> descriptor = parsed<int>(path.filename().native());
  std::error_code ignored;
  return descriptor && fs::equivalent(folderOf(path), descriptorFolder, ignored) ? descriptor : std::nullopt;
}

/// Follows links, also to a file that does not exist yet.
fs::path followLinks(fs::path path) {
  for (int step = 0; step < linksFollowed && !descriptorNamed(path); ++step) {
    std::error_code notALink;
    const fs::path next = fs::read_symlink(path, notALink);
    if (notALink) break;
    path = path.parent_path() / next;
  }
  return path;
}

/// Of a fixed length, since the target's own name may be as long as a name can be.
fs::path temporaryBeside(const fs::path& target) {
  std::random_device random;
  return folderOf(target) / fmt::format(".voxql-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

StagedFile::StagedFile(fs::path path) : path_(std::move(path)) {
  if (path_.empty()) fail(ENOENT);
  if (!path_.has_filename()) fail(EISDIR);
  const fs::path target = followLinks(path_);
  struct stat old {};
  const bool exists = ::stat(target.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail(errno);

  if (const auto descriptor = descriptorNamed(target)) {
    descriptor_ = ::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(target.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A rename would replace a file that its owner made read-only.
    if (exists && ::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0 && errno != ENOENT) fail(errno);
    target_ = target;
    std::error_code fault;
    fs::create_directories(folderOf(target), fault);
    if (fault) fail(fault.value());
    descriptor_ = openUnnamedFile(folderOf(target), newFileMode);
    if (descriptor_ < 0) {
      temporary_ = temporaryBeside(target);
      descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, newFileMode);
    }
  }
  if (descriptor_ < 0) fail(errno);
  if (exists && !target_.empty()) {
    // Not every file system has owners and modes, and the contents matter more.
    if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0) std::ignore = ::fchown(descriptor_, -1, old.st_gid);
    ::fchmod(descriptor_, old.st_mode & 0777);
  }
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void StagedFile::append(std::string_view bytes) {
  if (const std::error_code fault = writeAll(descriptor_, bytes)) fail(fault.value());
}

void StagedFile::commit() {
  if (!target_.empty() && temporary_.empty()) {
    const fs::path unnamed = pathOfDescriptor(descriptor_);
    temporary_ = temporaryBeside(target_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(errno);
  }
  // Network file systems report a full disk only now.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (!target_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void StagedFile::fail(int reason) const {
  const char* const hint = reason == EFBIG ? " (past the file size limit)" : "";
  throw Error(fmt::format("cannot write {}: {}{}", path_.string(), std::generic_category().message(reason), hint));
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
  StagedFile file(path);
  file.append(bytes);
  file.commit();
}

std::optional<std::string> readFile(const fs::path& path, std::size_t most) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; file && bytes.size() < most; bytes.append(block.data(), file.gcount())) {
    file.read(block.data(), static_cast<std::streamsize>(std::min(block.size(), most - bytes.size())));
  }
  return file || file.eof() ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace voxql
