#include "ops/operator.hpp"

namespace voxql::ops {

const Operator gradient{
    .names = "gradient",
    .signature = "(u: image) -> image",
    .topic = Topic::filters,
    .help = "The length of the gradient by central differences, per mm.",
    .lower = [](const Call& call) -> Field {
      const auto& spacing = call.grid.spacing;
      const Buffer out = call.newImage();
      // A work-item of a GPU takes four voxels.
      call.launchOver({"filters/gradient", "gradient", voxelDefine(call[0].storage)}, call.layout.paddedVoxels() / 4,
                      {call.layout, call[0].buffer, 0.5 / spacing[0], 0.5 / spacing[1], 0.5 / spacing[2], out});
      return {out};
    },
};

}  // namespace voxql::ops
