#include "io/read_context.hpp"

#include "core/grid.hpp"
#include "core/limits.hpp"
#include "io/compression.hpp"
#include "voxql/error.hpp"

namespace voxql::io {

Shape::Shape(const Grid& stored, VoxelType voxelType, std::uint64_t channelCount, std::uint64_t frameCount)
    : grid(stored.squeezed()), type(voxelType), channels(static_cast<int>(channelCount)), frames(frameCount) {
  try {
    requireUsable(stored);
  } catch (const Error& error) {
    throw Fault(error.cause());
  }
  if (channelCount < 1 || channelCount > limits::channels) {
    refuse("it has {} channels, outside the limit of 1 to {}", channelCount, limits::channels);
  }
  if (frames < 1 || frames > limits::frames)
    refuse("it has {} frames, outside the limit of 1 to {}", frames, limits::frames);
  if (frames > limits::imageFileBytes / (grid.voxelCount() * channels * sizeOf(type))) {
    refuse("its voxels are past the limit of {} bytes", limits::imageFileBytes);
  }
  notes.hasColours = channels <= 4;
}

Image Shape::usePalette(int colourChannels) {
  Image indices = image();
  notes.paletteIndices = std::make_shared<Image>(indices);
  type = VoxelType::uint8;
  channels = colourChannels;
  return indices;
}

Image Shape::image(const ImageAllocator& allocate) const {
  return (frames > 1 ? Image::series(frames, grid, type, channels) : Image(grid, type, channels, allocate))
      .withNotes(notes);
}

Image ReadContext::newImage(const Shape& shape) {
  const auto noting = [this](const Grid& grid, VoxelType type, int channels) {
    return memory = allocate(grid, type, channels);
  };
  Image image = shape.image(allocate ? noting : ImageAllocator());
  if (onHeader) onHeader(image);
  return image;
}

std::string unpackedStart(const OpenFile& file) {
  constexpr std::size_t wanted = 540;
  for (std::size_t count = 4096;; count *= 16) {
    std::string start = file.start(count);
    if (!isGzip(start)) return start;
    start = inflateStart(start, wanted);
    if (start.size() == wanted || count >= file.size()) return start;
  }
}

Grid gridOfSizes(std::span<const std::int64_t> sizes) {
  Grid grid;
  grid.dimension = sizes.size() < 3 ? 2 : 3;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 1) refuse("its header gives an impossible size of {} for axis {}", sizes[axis], axis + 1);
    if (axis < 3) grid.size[axis] = sizes[axis];
  }
  return grid;
}

std::uint64_t framesOfSizes(std::span<const std::int64_t> sizes) {
  std::uint64_t frames = 1;
  for (std::size_t axis = 3; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 1) continue;
    if (frames != 1)
      refuse("it is a series of series, of {} by {} images; save each as a file of its own", frames, sizes[axis]);
    frames = sizes[axis];
  }
  return frames;
}

void paint(Bytes indices, VoxelType type, Bytes palette, std::size_t entryBytes, char* colours) {
  const std::size_t width = sizeOf(type);
  for (std::size_t at = 0; at < indices.size(); at += width) {
    const std::size_t index =
        width == 1 ? static_cast<std::uint8_t>(indices[at]) : numberAt<std::uint16_t>(indices, at, std::endian::native);
    if ((index + 1) * entryBytes > palette.size()) refuse("it is damaged: a pixel's colour is not in its palette");
    for (std::size_t byte = 0; byte < entryBytes; ++byte) *colours++ = palette[index * entryBytes + byte];
  }
}

}  // namespace voxql::io
