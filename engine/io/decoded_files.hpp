#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "io/read_image.hpp"

namespace voxql::io {

/// The images that were read last. One is given again only while its files hold the same bytes, whatever their times.
/// Safe on several threads at once.
class DecodedFiles {
 public:
  /// As readImage, but `onHeader` may go uncalled, and the voxels are shared with later calls.
  LoadedImage read(const std::filesystem::path& path, const ImageAllocator& allocate,
                   const std::function<void(const Image&)>& onHeader);
  void clear();

 private:
  using Contents = std::map<std::filesystem::path, std::string>;
  struct Entry {
    std::filesystem::path path;
    Contents contents;
    LoadedImage loaded;
    std::size_t bytes = 0;
  };

  std::optional<LoadedImage> find(const std::filesystem::path& path, const Contents& contents);
  void keep(Entry entry);

  std::mutex mutex_;
  /// The most recently used first.
  std::list<Entry> entries_;
};

}  // namespace voxql::io
