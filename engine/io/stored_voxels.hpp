#pragma once

#include <functional>

#include "io/read_context.hpp"

/// Voxels that lie one after another, as a header describes them.
namespace voxql::io {

constexpr Bytes unendedValueWarning = "no line break follows its last value, so that may be cut short";

struct StoredVoxels {
  enum class Encoding { raw, deflate, bzip2, decimal, hexadecimal };

  Encoding encoding = Encoding::raw;
  std::endian order = std::endian::native;
  /// Each holds an equal share. With none, the voxels are in the header's own file.
  std::vector<std::string> files;
  std::uint64_t offset = 0;
  std::uint64_t linesSkipped = 0;
  /// Counted after unpacking. -1 puts raw or deflated voxels at the end.
  std::int64_t bytesSkipped = 0;
  /// How many voxels of one channel lie together.
  std::size_t channelRun = 1;
  /// How many voxels of one frame lie together; 0 for all.
  std::size_t frameRun = 0;
};

/// Refuses files that are too short for the shape, before memory is taken for it.
void requireStoredVoxels(const OpenFile& file, const StoredVoxels& storage, const Shape& shape);
void readStoredVoxels(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, Room voxels,
                      ReadContext& context);
/// Both of these, into a new image.
Image readStoredImage(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, ReadContext& context);

/// The file up to and with the first line that `isLast` accepts, or all of it.
std::string readTextHeader(const OpenFile& file, const std::function<bool(Bytes)>& isLast);

/// The files that "LIST" names in the lines that follow it, or a numbered pattern ("slice%03d.raw 1 40 1"), or the one.
std::vector<std::string> dataFileNames(Bytes value, Bytes followingLines);

}  // namespace voxql::io
