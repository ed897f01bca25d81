// FreeSurfer's .mgh, and .mgz, which is the same in gzip. All its numbers have their high byte first.
#include "io/compression.hpp"
#include "io/geometry.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"

namespace voxql::io {
namespace {

constexpr std::size_t mghHeaderBytes = 284;

VoxelType mghVoxelType(std::int32_t code) {
  switch (code) {
    case 0: return VoxelType::uint8;
    case 1: return VoxelType::int32;
    case 3: return VoxelType::float32;
    case 4: return VoxelType::int16;
    case 10: return VoxelType::uint16;
    default: refuse("its voxels are of an unsupported type, MGH type {}", code);
  }
}

/// The header gives the spacing, each axis' direction, and the place of the volume's centre, in RAS space.
void readMghGeometry(Bytes header, Grid& grid) {
  const auto vector = [&](std::size_t index) {
    const auto part = [&](std::size_t at) {
      return numberAt<float>(header, 30 + 12 * index + 4 * at, std::endian::big);
    };
    return Vector{part(0), part(1), part(2)};
  };
  grid.spacing = vector(0);
  grid.origin = mirrored(vector(4));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    setAxis(grid, axis, mirrored(vector(1 + axis)));
    const double half = grid.spacing[axis] * static_cast<double>(grid.size[axis]) / 2;
    grid.origin = difference(grid.origin, scaled(axisOf(grid, axis), half));
  }
}

}  // namespace

bool isMgh(Bytes start) {
  // The version is 1, and the two bytes above it may say what the volume is for. Four sizes and a small type follow.
  const auto isSize = [&](std::size_t at) { return start[at] == 0 && numberAt<std::uint32_t>(start, at) != 0; };
  return start.size() >= 24 && start[0] == 0 && start[3] == 1 &&
         std::ranges::all_of(std::array{4, 8, 12, 16}, isSize) &&
         numberAt<std::uint32_t>(start, 20, std::endian::big) < 32;
}

Image readMgh(const OpenFile& file, ReadContext& context) {
  const std::string start = unpackedStart(file);
  const Bytes header = slice(start, 0, mghHeaderBytes);
  const auto number = [&](std::size_t at) { return numberAt<std::int32_t>(header, at, std::endian::big); };
  Grid grid = Grid::volume(number(4), number(8), number(12));
  const bool placed = numberAt<std::int16_t>(header, 28, std::endian::big) > 0;
  if (placed) {
    readMghGeometry(header, grid);
    mendGeometry(grid, context.warnings);
  } else {
    context.warnings.emplace_back("it states no place and no spacing, so that is taken as 1 mm");
  }
  Shape shape(grid, mghVoxelType(number(20)), 1, number(16));
  shape.notes.placed = placed;
  StoredVoxels storage{.order = std::endian::big, .bytesSkipped = mghHeaderBytes};
  if (isGzip(file.start(3))) storage.encoding = StoredVoxels::Encoding::deflate;
  return readStoredImage(file, storage, shape, context);
}

}  // namespace voxql::io
