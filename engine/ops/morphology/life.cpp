#include <algorithm>

#include "core/limits.hpp"
#include "ops/operator.hpp"

namespace voxql::ops {

static Field playLife(const Call& call) {
  const Layout& layout = call.layout;
  // Long strips read fewer rows twice, but a small board needs short ones to fill a GPU.
  const std::uint32_t stripRows = call.queue.capabilities().cpuShape ? 16 : std::clamp(layout.words >> 18, 1U, 8U);
  const std::size_t items = std::size_t{(layout.height + stripRows - 1) / stripRows} * layout.depth * layout.rowWords;
  const auto steps = static_cast<std::uint32_t>(call[1].value);
  Buffer board = call[0].buffer;
  // A part has some thousands of launches, or fewer on a large board.
  const std::uint32_t stepsInPart = std::min((1U << 30) / layout.words, 4096U);
  call.queue.inParts(steps / stepsInPart, [&](Part part) {
    for (std::uint64_t left = part.of(steps); left > 0; --left) {
      Buffer next = call.newMask();
      call.launchOver({"morphology/life", "life_step"}, items, {layout, board, stripRows, next});
      board = std::move(next);
    }
  });
  return {std::move(board)};
}

const Operator life{
    .names = "life",
    .signature = "(a: mask, steps: number) -> mask",
    .topic = Topic::filters,
    .help = "Conway's Game of Life (B3/S23), with each z slice a torus.",
    .rules = {{"steps", mustBe::whole, limits::lifeSteps}},
    .lower = playLife,
};

}  // namespace voxql::ops
