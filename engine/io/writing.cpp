#include "io/writing.hpp"

#include <climits>

#include "core/atomic_file.hpp"

namespace voxql::io {

void writeParts(const std::filesystem::path& path, std::initializer_list<Bytes> parts) {
  StagedFile file(path);
  for (const Bytes part : parts) file.append(part);
  file.commit();
}

Companion dataFileBeside(const std::filesystem::path& header, Bytes name) {
  std::error_code ignored;
  if (is_symlink(header, ignored) || name.find_first_of("%\r\n") != Bytes::npos || name.find_first_of(" \t=:") == 0 ||
      name.starts_with("LIST") || name.size() > NAME_MAX) {
    return {};
  }
  return header.parent_path() / name;
}

void writePair(const FilePair& pair) {
  StagedFile header(pair.headerPath);
  header.append(pair.header);
  StagedFile voxels(pair.voxelPath);
  voxels.append(pair.voxels);
  // Two files cannot be renamed at once. So that the old header never describes the new voxels, a single file
  // with the new image stands in for it in between.
  std::error_code ignored;
  if (is_regular_file(pair.headerPath, ignored)) writeParts(pair.headerPath, {pair.attachedHeader, pair.voxels});
  voxels.commit();
  header.commit();
}

}  // namespace voxql::io
