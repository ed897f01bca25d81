#include "ops/operator.hpp"

namespace voxql::ops {

static Field haarLevel(const Call& call, bool inverse) {
  const Layout& layout = call.layout;
  const Field& image = call[0];
  const Kernel kernel{"filters/haar", inverse ? "inverse_haar" : "haar",
                      voxelDefine(image.storage) + (inverse ? " -DINVERSE" : "")};
  const std::size_t blocks = std::size_t{(layout.width + 7) / 8} * ((layout.height + 1) / 2) * ((layout.depth + 1) / 2);
  Buffer out = call.newImage();
  call.launchOver(kernel, blocks, {layout, image.buffer, out});
  return {std::move(out)};
}

const Operator haar{
    .names = "haar",
    .signature = "(u: image) -> image",
    .topic = Topic::filters,
    .help = "One Haar level along each axis: means of pairs, half-differences, then an odd last sample.",
    .lower = [](const Call& call) { return haarLevel(call, false); },
};

const Operator inverseHaar{
    .names = "ihaar",
    .signature = "(u: image) -> image",
    .topic = Topic::filters,
    .help = "The inverse of haar.",
    .lower = [](const Call& call) { return haarLevel(call, true); },
};

}  // namespace voxql::ops
