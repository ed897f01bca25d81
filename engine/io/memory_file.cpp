#include "io/memory_file.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>

#include "io/input_file.hpp"

namespace voxql::io {

bool MemoryFile::canHold(std::uint64_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size < limit.rlim_cur;
}

void MemoryFile::requireCanHold(std::uint64_t size) {
  if (!canHold(size)) refuse("File too large (past the file size limit)");
}

MemoryFile::MemoryFile(Bytes contents) : descriptor_(::memfd_create("voxql", MFD_CLOEXEC)) {
  if (descriptor_ < 0) refuseForSystem(errno);
  while (!contents.empty()) {
    const ssize_t written = ::write(descriptor_, contents.data(), contents.size());
    if (written >= 0) {
      contents.remove_prefix(written);
    } else if (const int reason = errno; reason != EINTR) {
      ::close(descriptor_);
      refuseForSystem(reason);
    }
  }
}

MemoryFile::~MemoryFile() { ::close(descriptor_); }

std::filesystem::path MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

void MemoryFile::requireWhole() const { requireCanHold(::lseek(descriptor_, 0, SEEK_END)); }

}  // namespace voxql::io
