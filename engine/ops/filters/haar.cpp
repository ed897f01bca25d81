#include "ops/operator.hpp"

namespace voxql {

Field lower::haar(const Call& call) {
  const Layout& layout = call.layout;
  const Field& image = call[0];
  const bool inverse = call.node.op == Op::ihaar;
  const Kernel kernel{"filters/haar", inverse ? "inverse_haar" : "haar",
                      voxelDefine(image.storage) + (inverse ? " -DINVERSE" : "")};
  const std::size_t blocks = std::size_t{(layout.width + 7) / 8} * ((layout.height + 1) / 2) * ((layout.depth + 1) / 2);
  Buffer out = call.newImage();
  call.launchOver(kernel, blocks, {layout, image.buffer, out});
  return {std::move(out)};
}

}  // namespace voxql
