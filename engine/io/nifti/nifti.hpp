#pragma once

#include <array>
#include <optional>

#include "io/read_context.hpp"

namespace voxql::io {

/// The fields that matter of a NIfTI-1, NIfTI-2 or Analyze 7.5 header.
struct NiftiHeader {
  static constexpr std::size_t sizeOfVersion1 = 348;
  static constexpr std::size_t sizeOfVersion2 = 540;
  static constexpr int rgb24 = 128;
  static constexpr int rgba32 = 2304;
  static constexpr int vectorIntent = 1007;

  std::size_t size() const { return version == 2 ? sizeOfVersion2 : sizeOfVersion1; }

  /// 0 for Analyze.
  int version = 1;
  /// Whether the voxels are in a file of their own.
  bool pair = false;
  std::endian order = std::endian::native;
  std::array<std::int64_t, 8> dim{};
  int datatype = 0;
  int bitpix = 0;
  int intent = 0;
  std::array<double, 8> pixdim{};
  double voxelOffset = 0;
  double slope = 0;
  double intercept = 0;
  int units = 0;
  int qformCode = 0;
  int sformCode = 0;
  /// b, c and d, then the offset.
  std::array<double, 6> quaternion{};
  std::array<double, 12> sform{};
};

/// Each VoxelType's datatype code, in the order of that enum.
constexpr std::array<int, 10> niftiDatatypes{2, 256, 512, 4, 768, 8, 1280, 1024, 16, 64};

/// Whether these first bytes, once unpacked, begin such a header.
bool isNifti(Bytes start);
NiftiHeader parseNiftiHeader(Bytes start);
/// With the four bytes that say that no extension follows.
std::string formatNiftiHeader(NiftiHeader header);

/// Gives a grid that has its sizes the file's spacing and place, and returns the notes on that place.
ImageNotes readNiftiGeometry(const NiftiHeader& header, Grid& grid, std::vector<std::string>& warnings);
void writeNiftiGeometry(const Image& image, NiftiHeader& header);

/// The .hdr file beside a .img file, if there is one.
std::optional<std::filesystem::path> pairedHeader(const std::filesystem::path& voxelFile);

/// `voxelFile` is for a pair whose .img file the user named.
Image readNifti(const OpenFile& file, ReadContext& context, const std::optional<std::filesystem::path>& voxelFile);

}  // namespace voxql::io
