#include "io/decoded_files.hpp"

#include "core/system/address_space.hpp"
#include "io/dicom/choice.hpp"
#include "io/open_file.hpp"

namespace voxql::io {
namespace {

constexpr std::size_t mostKeptBytes = 512 << 20, mostKeptImages = 64;

/// Empty where comparing would cost as much as decoding, as it does for a file of bare voxels.
std::vector<std::filesystem::path> filesWorthComparing(const std::filesystem::path& path) try {
  // Under a cap, what is kept would be missed by the next run.
  if (addressSpaceLeft()) return {};
  const std::filesystem::path stored = ChosenPath(path).stored;
  LoadOutline outline{.imageBytes = mostKeptBytes / 2};
  if (is_directory(stored)) {
    for (const auto& entry : std::filesystem::directory_iterator(stored)) {
      if (entry.is_regular_file() || !entry.exists()) outline.files.push_back(entry.path());
    }
  } else {
    outline = outlineOfLoad(path);
  }
  std::uint64_t bytes = 0;
  for (const std::filesystem::path& file : outline.files) bytes += file_size(file);
  if (bytes >= outline.imageBytes || bytes + outline.imageBytes > mostKeptBytes) return {};
  return outline.files;
} catch (const std::filesystem::filesystem_error&) {
  return {};
}

std::map<std::filesystem::path, std::string> contentsOfLoad(const std::filesystem::path& path) try {
  std::map<std::filesystem::path, std::string> contents;
  for (const std::filesystem::path& name : filesWorthComparing(path)) {
    const OpenFile file(name);
    contents[name] = file.start(file.size());
  }
  return contents;
} catch (const Fault&) {
  // The load itself reports it.
  return {};
}

}  // namespace

LoadedImage DecodedFiles::read(const std::filesystem::path& path, const ImageAllocator& allocate,
                               const std::function<void(const Image&)>& onHeader) {
  Contents contents = contentsOfLoad(path);
  if (std::optional<LoadedImage> known = find(path, contents)) return std::move(*known);
  LoadedImage loaded = readImage(path, allocate, onHeader);
  const auto isCompared = [&contents](const std::filesystem::path& file) { return contents.contains(file); };
  // A file may have changed while it was decoded.
  if (!contents.empty() && std::ranges::all_of(loaded.files, isCompared) && contents == contentsOfLoad(path))
    keep({path, std::move(contents), loaded});
  return loaded;
}

std::optional<LoadedImage> DecodedFiles::find(const std::filesystem::path& path, const Contents& contents) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.path == path && entry.contents != contents; });
  const auto found = std::ranges::find(entries_, path, &Entry::path);
  if (found == entries_.end()) return {};
  entries_.splice(entries_.begin(), entries_, found);
  return found->loaded;
}

void DecodedFiles::keep(Entry entry) {
  entry.bytes = entry.loaded.image.byteCount();
  for (const auto& [name, bytes] : entry.contents) entry.bytes += bytes.size();
  const std::lock_guard lock(mutex_);
  entries_.push_front(std::move(entry));
  std::size_t bytes = 0, count = 0;
  std::erase_if(entries_,
                [&](const Entry& each) { return (bytes += each.bytes) > mostKeptBytes || ++count > mostKeptImages; });
}

void DecodedFiles::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

}  // namespace voxql::io
