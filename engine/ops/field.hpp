#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/space.hpp"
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

/// Numbers, bools or strings on the host, each as a double. A list of them is one column, and a table several.
using Column = std::shared_ptr<const std::vector<double>>;
using Columns = std::vector<Column>;

inline Column columnOf(std::vector<double> values) { return std::make_shared<std::vector<double>>(std::move(values)); }

/// What lies on a grid, on the device.
struct Field {
  Buffer buffer;
  Storage storage = Storage::float32;
  /// Set if it covers only this part of its node's grid. What is computed from it then does too.
  std::shared_ptr<const PlacedGrid> window;
};

/// `Grid` of kernels/lib/common.cl, which describes the padded rows.
struct Layout {
  explicit Layout(const Grid& grid);

  std::size_t rows() const { return std::size_t{height} * depth; }
  std::size_t octets() const { return std::size_t{words} * 4; }
  std::size_t paddedVoxels() const { return std::size_t{words} * 32; }
  std::size_t maskBytes() const { return octets(); }
  std::size_t imageBytes(Storage storage = Storage::float32) const { return paddedVoxels() * sizeOf(storage); }

  std::size_t bytesOf(const Type& type) const;

  std::uint32_t width, height, depth;
  std::uint32_t rowWords, words;
  std::uint32_t rowMagic, rowShift, sliceMagic, sliceShift;
};

}  // namespace voxql
