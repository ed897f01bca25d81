#include <fmt/format.h>

#include "ops/statistics/statistics.hpp"
#include "ops/transfer/transfer.hpp"

namespace voxql::ops {

SortedKeys sortValues(const Call& call, const Field& values, const Buffer& mask) {
  const Buffer image = (values.storage == Storage::float32 ? values : widened(call.queue, call.grid, values)).buffer;
  const Capabilities& device = call.queue.capabilities();
  // A GPU's work-items each need a counter in local memory for every digit.
  const std::uint32_t digitBits = device.cpuShape ? 8 : 4;
  const std::size_t tile = device.cpuShape ? 1 << 16 : 1 << 12;
  const std::size_t tiles = (call.grid.voxelCount() + tile - 1) / tile;
  const Kernel gather{"statistics/sort", "gather_keys", fmt::format("-DDIGIT_BITS={} -DTILE={}", digitBits, tile)};

  const Buffer offsets = prefixSums(call, mask, call.layout.words, Summed::setBits);
  Buffer keys = call.newImage();
  Buffer spare = call.newImage();
  call.launchOver(gather, call.layout.octets(), {call.layout, image, mask, offsets, keys});
  const Buffer counts = call.queue.allocate(4 * (tiles << digitBits));
  for (std::uint32_t shift = 0; shift < 32; shift += digitBits) {
    call.queue.launch(gather.named("count_digits"), tiles, {call.layout, offsets, keys, shift, counts});
    const Buffer starts = prefixSums(call, counts, tiles << digitBits, Summed::values);
    call.queue.launch(gather.named("scatter_keys"), tiles, {call.layout, offsets, keys, shift, starts, spare});
    std::swap(keys, spare);
  }
  return {keys, offsets};
}

}  // namespace voxql::ops
