#include "ops/transfer/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ops/call.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

std::string_view openClName(VoxelType type) {
  constexpr std::string_view names[] = {"uchar", "char",  "ushort", "short", "uint",
                                        "int",   "ulong", "long",   "float", "Real"};
  return names[static_cast<std::size_t>(type)];
}

/// A buffer through which an image's dense rows pass, some at a time, so that it stays small.
struct Staging {
  Staging(Queue& queue, const Layout& layout, std::size_t imageBytes, std::span<const Field> channels)
      : rowBytes(imageBytes / layout.rows()) {
    std::uint64_t held = 0;
    for (const Field& channel : channels) held += channel.buffer.bytes();
    const std::size_t budget = std::min<std::uint64_t>(largestStaging, scratchBudget(queue, 16, held));
    rows = static_cast<std::uint32_t>(std::clamp<std::size_t>(budget / rowBytes, 1, layout.rows()));
    buffer = queue.allocate(rows * rowBytes);
  }

  std::size_t rowBytes;
  std::uint32_t rows;
  Buffer buffer;
};

/// So that the error gives the whole need, and not that of the first buffer that does not fit.
void requireRoomToUpload(const Queue& queue, std::uint64_t bytes) {
  constexpr std::size_t padding = 2 << 10;
  try {
    queue.requireRoomFor(bytes + padding);
  } catch (const Error& error) {
    throw Error("an input " + error.cause());
  }
}

using Flags = std::array<std::uint32_t, 2>;

Flags readFlags(Queue& queue, const Buffer& buffer) {
  Flags flags{};
  if (buffer) queue.read(buffer, std::as_writable_bytes(std::span(flags)), 0);
  return flags;
}

}  // namespace

UploadedImage uploadImage(Queue& queue, const ImageHeader& image, const std::byte* voxels, bool asLabels) {
  const Layout layout(image.grid.squeezed());
  const Storage storage = asLabels ? Storage::uint32 : storageFor(image.type);
  const bool floating = image.type == VoxelType::float32 || image.type == VoxelType::float64;
  const Kernel pad{"transfer/upload", "pad_rows",
                   fmt::format("{} -DSOURCE={} -DFLOATING={:d} -DMAY_ROUND={:d} -DLABELS={:d}", voxelDefine(storage),
                               openClName(image.type), floating,
                               storage >= Storage::float32 && image.type != VoxelType::float32, asLabels)};
  const auto channels = static_cast<std::uint32_t>(image.channels);
  const std::size_t bytes = image.grid.voxelCount() * channels * sizeOf(image.type);
  requireRoomToUpload(queue, channels * layout.imageBytes(storage) + bytes / layout.rows());
  UploadedImage uploaded;
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    uploaded.channels.push_back({queue.allocate(layout.imageBytes(storage)), storage});
  }
  const Buffer flags = storage >= Storage::float32 ? newFilled(queue, 2) : Buffer();
  const Staging staging(queue, layout, bytes, uploaded.channels);
  for (std::uint32_t first = 0; first < layout.rows(); first += staging.rows) {
    const auto rows = static_cast<std::uint32_t>(std::min<std::size_t>(staging.rows, layout.rows() - first));
    if (voxels != nullptr) queue.write(staging.buffer, {voxels + first * staging.rowBytes, rows * staging.rowBytes});
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      queue.launch(pad, queue.groupsFor(std::size_t{rows} * layout.rowWords * 4),
                   {layout, staging.buffer, first, rows, channel, channels, uploaded.channels[channel].buffer, flags});
    }
  }
  const Flags raised = readFlags(queue, flags);
  uploaded.hadNonFinite = raised[0] != 0;
  uploaded.hadRounded = raised[1] != 0;
  return uploaded;
}

VoxelType downloadedType(ValueKind kind) {
  return kind == ValueKind::labels ? VoxelType::uint32
         : kind == ValueKind::mask ? VoxelType::uint8
                                   : VoxelType::float32;
}

Field widened(Queue& queue, const Grid& grid, const Field& image) {
  const Layout layout(grid);
  const Buffer out = queue.allocate(layout.imageBytes());
  queue.launch({"transfer/widen", "widen", voxelDefine(image.storage)}, queue.groupsFor(layout.octets()),
               {layout, image.buffer, out});
  return {out};
}

void downloadImage(Queue& queue, const Grid& grid, std::span<const Field> channels, ValueKind kind, std::byte* voxels) {
  const Layout layout(grid.squeezed());
  const VoxelType type = downloadedType(kind);
  const auto count = static_cast<std::uint32_t>(channels.size());
  const Staging staging(queue, layout, grid.voxelCount() * count * sizeOf(type), channels);
  for (std::uint32_t first = 0; first < layout.rows(); first += staging.rows) {
    const auto rows = static_cast<std::uint32_t>(std::min<std::size_t>(staging.rows, layout.rows() - first));
    for (std::uint32_t channel = 0; channel < count; ++channel) {
      queue.launch({"transfer/download", "unpad_rows",
                    kind == ValueKind::mask     ? ""
                    : kind == ValueKind::labels ? "-DLABELS"
                                                : voxelDefine(channels[channel].storage)},
                   queue.groupsFor(std::size_t{rows} * layout.rowWords * 4),
                   {layout, channels[channel].buffer, first, rows, channel, count, staging.buffer});
    }
    if (voxels != nullptr) queue.read(staging.buffer, {voxels + first * staging.rowBytes, rows * staging.rowBytes}, 0);
  }
}

bool sameVoxels(Queue& queue, const Buffer& a, const Buffer& b) {
  const Buffer differ = newFilled(queue, 2);
  const auto vectors = static_cast<std::uint32_t>(a.bytes() / 16);
  queue.launch({"transfer/same_bytes", "compare_buffers"}, queue.groupsFor(vectors), {a, b, vectors, differ});
  return readFlags(queue, differ)[0] == 0;
}

}  // namespace voxql
