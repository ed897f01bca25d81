// A sum of images is kept in doubles and rounded once, so a long series loses no precision.
#include "ops/operator.hpp"

namespace voxql::ops {

const Operator emptyTally{
    .names = "emptyTally",
    .signature = "() -> tally",
    .topic = Topic::library,
    .help = "0 at every voxel.",
    .lower = [](const Call& call) -> Field {
      const Buffer out = call.queue.allocate(call.layout.bytesOf(call.result));
      call.launchOver({"lists/tally", "clear_tally", voxelDefine(Storage::float32)}, call.layout.octets(),
                      {call.layout, out});
      return {out};
    },
};

const Operator addToTally{
    .names = "addToTally",
    .signature = "(sums: tally, u: image) -> tally",
    .topic = Topic::library,
    .help = "The sums with u added.",
    .lower = [](const Call& call) -> Field {
      const Buffer out = call.queue.allocate(call.layout.bytesOf(call.result));
      call.launchOver({"lists/tally", "add_to_tally", voxelDefine(call[1].storage)}, call.layout.octets(),
                      {call.layout, call[0].buffer, call[1].buffer, out});
      return {out};
    },
};

const Operator shareOfTally{
    .names = "shareOfTally",
    .signature = "(sums: tally, divisor: number) -> image",
    .topic = Topic::library,
    .help = "The sums over a number.",
    .lower = [](const Call& call) -> Field {
      const Buffer out = call.newImage();
      call.launchOver({"lists/tally", "share_of_tally", voxelDefine(Storage::float32)}, call.layout.octets(),
                      {call.layout, call[0].buffer, call.numbers, call[1].slot, out});
      return {out};
    },
};

}  // namespace voxql::ops
