#include "ops/transfer/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ops/call.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

std::string_view openClName(VoxelType type) {
  constexpr std::string_view names[] = {"uchar", "char",  "ushort", "short", "uint",
                                        "int",   "ulong", "long",   "float", "double"};
  return names[static_cast<std::size_t>(type)];
}

/// A buffer through which an image's dense rows pass, some at a time, so that it stays small.
struct Staging {
  Staging(Device& device, const Layout& layout, std::size_t imageBytes, std::span<const Field> channels)
      : rowBytes(imageBytes / layout.rows()) {
    std::uint64_t held = 0;
    for (const Field& channel : channels) held += channel.buffer.bytes();
    const std::size_t budget = std::min<std::uint64_t>(40 << 20, scratchBudget(device, 16, held));
    rows = static_cast<std::uint32_t>(std::clamp<std::size_t>(budget / rowBytes, 1, layout.rows()));
    buffer = device.allocate(rows * rowBytes);
  }

  std::size_t rowBytes;
  std::uint32_t rows;
  Buffer buffer;
};

/// So that the error gives the whole need, and not that of the first buffer that does not fit.
void requireRoomToUpload(const Device& device, std::uint64_t bytes) {
  constexpr std::size_t padding = 2 << 10;
  try {
    device.requireRoomFor(bytes + padding);
  } catch (const Error& error) {
    throw Error("an input " + error.cause());
  }
}

using Flags = std::array<std::uint32_t, 2>;

Buffer newFlags(Device& device) {
  Buffer flags = device.allocate(sizeof(Flags));
  device.launch({"lib/numbers", "fill_words"}, 1, {flags, 2U, 0U});
  return flags;
}

Flags readFlags(Device& device, const Buffer& buffer) {
  Flags flags{};
  if (buffer) device.read(buffer, std::as_writable_bytes(std::span(flags)));
  return flags;
}

}  // namespace

UploadedImage uploadImage(Device& device, const Image& image) {
  const Layout layout(image.grid().squeezed());
  const Storage storage = storageFor(image.type());
  const bool floating = image.type() == VoxelType::float32 || image.type() == VoxelType::float64;
  const Kernel pad{
      "transfer/upload", "pad_rows",
      fmt::format("{} -DSOURCE={} -DFLOATING={:d} -DMAY_ROUND={:d}", voxelDefine(storage), openClName(image.type()),
                  floating, storage == Storage::float32 && image.type() != VoxelType::float32)};
  const auto channels = static_cast<std::uint32_t>(image.channels());
  requireRoomToUpload(device, channels * layout.imageBytes(storage) + image.byteCount() / layout.rows());
  UploadedImage uploaded;
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    uploaded.channels.push_back({device.allocate(layout.imageBytes(storage)), storage});
  }
  const Buffer flags = storage == Storage::float32 ? newFlags(device) : Buffer();
  const Staging staging(device, layout, image.byteCount(), uploaded.channels);
  for (std::uint32_t first = 0; first < layout.rows(); first += staging.rows) {
    const auto rows = static_cast<std::uint32_t>(std::min<std::size_t>(staging.rows, layout.rows() - first));
    if (!device.rehearsing())
      device.write(staging.buffer, {image.data() + first * staging.rowBytes, rows * staging.rowBytes});
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      device.launch(pad, device.groupsFor(std::size_t{rows} * layout.rowWords * 4),
                    {layout, staging.buffer, first, rows, channel, channels, uploaded.channels[channel].buffer, flags});
    }
  }
  const Flags raised = readFlags(device, flags);
  uploaded.hadNonFinite = raised[0] != 0;
  uploaded.hadRounded = raised[1] != 0;
  return uploaded;
}

Image downloadImage(Device& device, const Grid& grid, std::span<const Field> channels, bool isMask,
                    const ImageAllocator& allocate) {
  const Layout layout(grid.squeezed());
  const VoxelType type = isMask ? VoxelType::uint8 : VoxelType::float32;
  const auto count = static_cast<std::uint32_t>(channels.size());
  Image image = device.rehearsing() ? Image() : Image(grid, type, static_cast<int>(count), allocate);
  const Staging staging(device, layout, grid.voxelCount() * count * sizeOf(type), channels);
  for (std::uint32_t first = 0; first < layout.rows(); first += staging.rows) {
    const auto rows = static_cast<std::uint32_t>(std::min<std::size_t>(staging.rows, layout.rows() - first));
    for (std::uint32_t channel = 0; channel < count; ++channel) {
      device.launch({"transfer/download", "unpad_rows", isMask ? "" : voxelDefine(channels[channel].storage)},
                    device.groupsFor(std::size_t{rows} * layout.rowWords * 4),
                    {layout, channels[channel].buffer, first, rows, channel, count, staging.buffer});
    }
    if (!image.empty()) device.read(staging.buffer, {image.data() + first * staging.rowBytes, rows * staging.rowBytes});
  }
  return isMask ? image.asMask() : image;
}

bool sameVoxels(Device& device, const Buffer& a, const Buffer& b) {
  const Buffer differ = newFlags(device);
  const auto vectors = static_cast<std::uint32_t>(a.bytes() / 16);
  device.launch({"transfer/same_bytes", "compare_buffers"}, device.groupsFor(vectors), {a, b, vectors, differ});
  return readFlags(device, differ)[0] == 0;
}

}  // namespace voxql
