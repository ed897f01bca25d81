#include "ops/field.hpp"

#include <bit>

namespace voxql {
namespace {

// n / divisor == n * magic >> shift for every n up to 2^26, which is the limit on voxels in words.
std::uint32_t shiftFor(std::uint32_t divisor) { return 27 + std::bit_width(divisor - 1); }

std::uint32_t magicFor(std::uint32_t divisor) {
  return static_cast<std::uint32_t>(((std::uint64_t{1} << shiftFor(divisor)) + divisor - 1) / divisor);
}

}  // namespace

Storage storageFor(VoxelType type) {
  switch (type) {
    case VoxelType::uint8: return Storage::uint8;
    case VoxelType::int8:
    case VoxelType::int16: return Storage::int16;
    case VoxelType::uint16: return Storage::uint16;
    default: return Storage::float32;
  }
}

std::size_t sizeOf(Storage storage) { return storage == Storage::uint8 ? 1 : storage >= Storage::float32 ? 4 : 2; }

std::string_view openClName(Storage storage) {
  constexpr std::string_view names[] = {"uchar", "short", "ushort", "float", "uint"};
  return names[static_cast<std::size_t>(storage)];
}

std::string voxelDefine(Storage storage) { return std::string("-DVOXEL=").append(openClName(storage)); }

std::size_t Layout::bytesOf(const Type& type) const {
  if (isValued(type.kind) || type.kind == ValueKind::members) return imageBytes(type.storage);
  using enum ValueKind;
  return maskBytes() * (type.kind == tally ? 64 : type.kind == labelling ? 17 : type.kind == mask ? 1 : 0);
}

Layout::Layout(const Grid& grid)
    : width(static_cast<std::uint32_t>(grid.size[0])),
      height(static_cast<std::uint32_t>(grid.size[1])),
      depth(static_cast<std::uint32_t>(grid.size[2])),
      rowWords((width + 31) / 32),
      words(rowWords * height * depth),
      rowMagic(magicFor(rowWords)),
      rowShift(shiftFor(rowWords)),
      sliceMagic(magicFor(height)),
      sliceShift(shiftFor(height)) {}

}  // namespace voxql
