#include "io/open_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/limits.hpp"

namespace voxql::io {

void refuseForSystem(int reason) { throw Fault(std::generic_category().message(reason)); }

OpenFile::OpenFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code fault;
  const auto status = std::filesystem::status(path_, fault);
  if (fault) refuseForSystem(fault.value());
  if (!is_regular_file(status)) refuse("it is a folder, a pipe or a device, not a regular file");
  size_ = std::filesystem::file_size(path_, fault);
  if (fault) refuseForSystem(fault.value());
  if (size_ > limits::imageFileBytes) refuse("its {} bytes are past the limit of {}", size_, limits::imageFileBytes);
  descriptor_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) refuseForSystem(errno);
  // The name may have gone to another file since.
  size_ = std::max<off_t>(::lseek(descriptor_, 0, SEEK_END), 0);
}

OpenFile::~OpenFile() { ::close(descriptor_); }

std::string OpenFile::start(std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  readInto(bytes, 0);
  return bytes;
}

ByteBuffer OpenFile::readFrom(std::uint64_t offset) const {
  requireBytes(size_, offset, 0);
  ByteBuffer buffer(size_ - offset);
  readInto(buffer.room(), offset);
  return buffer;
}

void OpenFile::readInto(Room room, std::uint64_t offset) const {
  requireBytes(size_, offset, room.size());
  while (!room.empty()) {
    const ssize_t count = ::pread(descriptor_, room.data(), room.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuseForSystem(errno);
    if (count == 0) refuse("it was truncated while it was being read");
    room = room.subspan(count);
    offset += count;
  }
}

}  // namespace voxql::io
