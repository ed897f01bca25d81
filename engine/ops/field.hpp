#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "device/buffer.hpp"
#include "ops/type.hpp"
#include "voxql/image.hpp"

namespace voxql {

/// The narrowest storage that holds every value of `type` as float32 does.
Storage storageFor(VoxelType type);
std::size_t sizeOf(Storage storage);
std::string_view openClName(Storage storage);
/// "-DVOXEL=short" and so on.
std::string voxelDefine(Storage storage);

/// A mask, number image, list or labelling on the device.
struct Field {
  Buffer buffer;
  Storage storage = Storage::float32;
};

/// `Grid` of kernels/lib/common.cl, which describes the padded rows.
struct Layout {
  explicit Layout(const Grid& grid);

  std::size_t rows() const { return std::size_t{height} * depth; }
  std::size_t octets() const { return std::size_t{words} * 4; }
  std::size_t paddedVoxels() const { return std::size_t{words} * 32; }
  std::size_t maskBytes() const { return octets(); }
  std::size_t imageBytes(Storage storage = Storage::float32) const { return paddedVoxels() * sizeOf(storage); }

  std::uint32_t width, height, depth;
  std::uint32_t rowWords, words;
  std::uint32_t rowMagic, rowShift, sliceMagic, sliceShift;
};

}  // namespace voxql
