// The input is the file, so its content picks the reader. What follows each separator is one more file: the input
// is then read both as a header with its data files, and as a folder of slices.
#include <unistd.h>
#include <zlib.h>

#include <cstdint>
#include <cstring>

#include "fuzz/image_input.hpp"
#include "io/read_image.hpp"
#include "support/scratch.hpp"
#include "voxql/error.hpp"

namespace {

/// A small file can rightly unpack to a large image, which would only slow the search.
std::shared_ptr<std::byte> allocateSmall(const voxql::Grid& grid, voxql::VoxelType type, int channels) {
  const std::size_t size = grid.voxelCount() * channels * sizeOf(type);
  if (size > (1 << 20)) return nullptr;
  return {static_cast<std::byte*>(std::malloc(size)), std::free};
}

/// A series is not the allocator's.
void requireSmall(const voxql::Image& image) {
  if (image.byteCount() > (1 << 20)) throw voxql::Error("too large");
}

/// Without this, hardly any change to a PNG would get past its checksums.
void mendPngChecksums(std::string& file) {
  if (!file.starts_with("\x89PNG")) return;
  auto* const bytes = reinterpret_cast<unsigned char*>(file.data());
  for (std::size_t at = 8; at + 12 <= file.size();) {
    std::size_t size = 0;
    for (std::size_t byte = 0; byte < 4; ++byte) size = size << 8 | bytes[at + byte];
    if (size > file.size() - at - 12) return;
    const auto checksum = crc32(0, bytes + at + 4, size + 4);
    for (std::size_t byte = 0; byte < 4; ++byte) bytes[at + 8 + size + byte] = checksum >> (24 - 8 * byte) & 0xff;
    at += 12 + size;
  }
}

void readOrRefuse(const std::filesystem::path& path) {
  try {
    voxql::io::readImage(path, allocateSmall, requireSmall);
  } catch (const voxql::Error&) {
    // The one way in which a read may fail.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace voxql::test;
  static const Scratch scratch;
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  std::vector<std::filesystem::path> paths;
  for (const char* name : fuzzedFileNames) {
    std::string file(rest.substr(0, rest.find(fuzzedFileSeparator)));
    rest.remove_prefix(std::min(rest.size(), file.size() + fuzzedFileSeparator.size()));
    mendPngChecksums(file);
    paths.push_back(scratch.write(name, file));
    if (rest.empty()) break;
  }
  readOrRefuse(paths.front());
  if (paths.size() > 1) readOrRefuse(scratch.folder());
  for (const auto& path : paths) ::unlink(path.c_str());
  return 0;
}
