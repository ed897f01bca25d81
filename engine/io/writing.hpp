#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>

#include "io/bytes.hpp"

namespace voxql::io {

/// Writes the parts as one file, which replaces the old one only when it is whole.
void writeParts(const std::filesystem::path& path, std::initializer_list<Bytes> parts);

/// A header and the voxels that it describes, in two files.
struct FilePair {
  std::filesystem::path headerPath;
  std::filesystem::path voxelPath;
  Bytes header;
  /// The same header for a single file, in which the voxels follow it.
  Bytes attachedHeader;
  Bytes voxels;
};

/// At every moment the header's path leads to the whole old image or the whole new one.
void writePair(const FilePair& pair);

/// The second file of a save, where there is one.
using Companion = std::optional<std::filesystem::path>;

/// The file `name` beside a text header, unless some reader would not find it by that name.
Companion dataFileBeside(const std::filesystem::path& header, Bytes name);

Companion niftiCompanion(const std::filesystem::path& path);
Companion nrrdCompanion(const std::filesystem::path& path);
Companion metaImageCompanion(const std::filesystem::path& path);

// Each is given an image of a type and a number of channels that its format has.
void writeNifti(const std::filesystem::path& path, const Image& image);
void writeGzippedNifti(const std::filesystem::path& path, const Image& image);
void writeNiftiPair(const std::filesystem::path& path, const Image& image);
void writeNrrd(const std::filesystem::path& path, const Image& image);
void writeDetachedNrrd(const std::filesystem::path& path, const Image& image);
void writeMetaImage(const std::filesystem::path& path, const Image& image);
void writeDetachedMetaImage(const std::filesystem::path& path, const Image& image);
void writePnm(const std::filesystem::path& path, const Image& image);

}  // namespace voxql::io
