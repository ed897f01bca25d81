#include "io/itk/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "io/open_file.hpp"

namespace voxql::io {
namespace {

std::filesystem::path pathOfDescriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

bool MemoryFile::canHold(std::uint64_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size < limit.rlim_cur;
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

std::filesystem::path MemoryFile::path() const { return pathOfDescriptor(descriptor_); }

std::string captureFile(const std::function<void(const std::filesystem::path&)>& write) {
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) refuseForSystem(errno);
  using Closer = std::unique_ptr<int, void (*)(int*)>;
  const auto close = [](int* descriptor) { ::close(*descriptor); };
  // In this order, the reader sees the end before it is waited for, also when `write` throws.
  const Closer readEnd(&pipe[0], close);
  std::future<std::string> contents;
  Closer writeEnd(&pipe[1], close);
  contents = std::async(std::launch::async, [&] {
    try {
      return drain(pipe[0]);
    } catch (const std::bad_alloc&) {
      drain(pipe[0], 0);
      throw;
    }
  });
  write(pathOfDescriptor(pipe[1]));
  writeEnd.reset();
  return contents.get();
}

std::string drain(int descriptor, std::size_t most) {
  std::string text;
  std::array<char, 1 << 14> block{};
  for (ssize_t count = 0; (count = ::read(descriptor, block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0 && text.size() < most) text.append(block.data(), count);
  }
  return text;
}

}  // namespace voxql::io
