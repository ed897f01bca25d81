#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/limits.hpp"
#include "ops/operator.hpp"

namespace voxql::ops {
namespace {

/// Up to here a box filter is faster when it visits the whole window.
constexpr std::uint32_t longestShortRadius = 8;
/// Voxels for each work-item of a GPU.
constexpr std::size_t filterLanes = 4;
/// Narrow images are widened by their first pass, and x has the slowest kernels for that.
constexpr std::uint32_t passOrder[] = {1, 2, 0};

/// See kernels/filters/folds.cl.
struct Folding {
  bool least = false;
  double factor = 1;

  std::string defines(Storage storage) const { return voxelDefine(storage) + (least ? " -DLEAST" : ""); }
  Storage result(Storage storage) const { return least ? storage : Storage::float32; }
};

/// `Lines` of kernels/filters/long_box.cl.
struct BoxLines {
  std::uint32_t pitch, length, blocks, chunk;
};

/// `weights` run outwards from the centre.
Field windowPass(const Call& call, const Field& image, std::uint32_t axis, Folding folding,
                 std::vector<double> weights) {
  // Every step that is as long as the line, or longer, meets the same two end voxels.
  while (weights.size() > std::max<std::size_t>(call.grid.size[axis], 2)) {
    weights[weights.size() - 2] += weights.back();
    weights.pop_back();
  }
  const auto reach = static_cast<std::uint32_t>(weights.size() - 1);
  const Buffer table = folding.least ? Buffer() : call.queue.constant(std::as_bytes(std::span(weights)));
  const Storage storage = folding.result(image.storage);
  Field out{call.newImage(storage), storage};
  const Kernel along{"filters/window", "window_along_rows", folding.defines(image.storage)};
  const Workload work{call.layout.paddedVoxels() / filterLanes, 2 * weights.size()};
  if (axis == 0) {
    call.launchInParts(along, work, {call.layout, image.buffer, reach, table, folding.factor, out.buffer});
  } else {
    const Layout& layout = call.layout;
    const std::uint32_t pitch = 32 * layout.rowWords;
    const std::array shape = axis == 1 ? std::array{pitch, layout.height, layout.depth, 0U}
                                       : std::array{pitch * layout.height, layout.depth, 1U, 0U};
    constexpr std::size_t sharing = 4;
    call.launchInParts(along.named("window_across_rows"), {work.items / sharing + 1, work.stepsEach * sharing},
                       {shape, image.buffer, reach, table, folding.factor, out.buffer});
  }
  return out;
}

Field longBoxPass(const Call& call, const Field& image, BoxLines lines, Folding folding, std::uint32_t radius) {
  // This balances the chunks' totals in a window against the voxels at its ragged ends.
  for (lines.chunk = 8; lines.chunk * lines.chunk < 2 * radius && lines.chunk < 64;) lines.chunk *= 2;
  const std::size_t lineCount = std::size_t{lines.pitch} * lines.blocks;
  const std::size_t chunks = lineCount * ((lines.length + lines.chunk - 1) / lines.chunk);
  const Buffer totals = call.queue.allocate(chunks * (folding.least ? 4 : 8));
  const Storage storage = folding.result(image.storage);
  Field out{call.queue.allocate(lineCount * lines.length * sizeOf(storage)), storage};
  const Kernel first{"filters/long_box", "box_totals", folding.defines(image.storage)};
  call.launchOver(first, chunks / filterLanes, {lines, image.buffer, folding.factor, totals});
  call.launchOver(first.named("box_windows"), chunks / filterLanes,
                  {lines, image.buffer, folding.factor, totals, radius, out.buffer});
  return out;
}

struct Matrix {
  std::uint32_t rows, pitch;
};

Field transposed(const Call& call, const Field& image, Folding folding, Matrix from, Matrix to) {
  Field out{call.queue.allocate(std::size_t{to.rows} * to.pitch * sizeOf(image.storage)), image.storage};
  const std::size_t squares = (from.pitch / filterLanes) * (to.pitch / filterLanes);
  call.launchOver({"filters/long_box", "transpose", folding.defines(image.storage)}, squares,
                  {image.buffer, from.rows, from.pitch, out.buffer, to.rows, to.pitch});
  return out;
}

Field boxPass(const Call& call, Field image, std::uint32_t axis, Folding folding, std::uint32_t radius) {
  if (std::min<std::size_t>(radius, call.grid.size[axis] - 1) <= longestShortRadius) {
    return windowPass(call, image, axis, folding, std::vector<double>(radius + 1, 1));
  }
  const Layout& layout = call.layout;
  const Matrix rows{layout.height * layout.depth, 32 * layout.rowWords};
  if (axis == 1) return longBoxPass(call, image, {rows.pitch, layout.height, layout.depth}, folding, radius);
  if (axis == 2) return longBoxPass(call, image, {rows.pitch * layout.height, layout.depth, 1}, folding, radius);
  const Matrix columns{layout.width, (rows.rows + 31) / 32 * 32};
  image = transposed(call, image, folding, rows, columns);
  image = longBoxPass(call, image, {columns.pitch, columns.rows, 1}, folding, radius);
  return transposed(call, image, folding, columns, rows);
}

/// The least value where `Sign` is 1, the greatest where it is -1, and the mean where it is 0.
template <int Sign>
Field boxFilter(const Call& call) {
  const auto radius = static_cast<std::uint32_t>(call[1].value);
  const Folding folding{Sign != 0, Sign != 0 ? Sign : 1 / (2 * call[1].value + 1)};
  Field image = call[0];
  for (const std::uint32_t axis : passOrder) {
    // The pass along x is never left out, so that a mean is always held as float32.
    if (axis == 0 || (radius > 0 && call.grid.size[axis] > 1)) {
      image = boxPass(call, std::move(image), axis, folding, radius);
    }
  }
  return image;
}

std::vector<double> gaussianWeights(const Call& call, std::uint32_t axis) {
  if (call.grid.size[axis] == 1) return {1};
  const double sigma = call[1].value / call.grid.spacing[axis];
  const double reach = std::floor(4 * sigma + 0.5);
  if (reach > limits::filterRadius) {
    call.op.refuse(1, fmt::format("is {}, which reaches {} voxels, past the limit of {}", call[1].value, reach,
                                  limits::filterRadius));
  }
  std::vector<double> weights{1};
  for (int step = 1; step <= reach; ++step) weights.push_back(std::exp(-0.5 * step * step / (sigma * sigma)));
  return weights;
}

}  // namespace

const Operator meanFilter{
    .names = "meanFilter",
    .signature = "(u: image, radius: number) -> image",
    .topic = Topic::filters,
    .help = "The mean of the box.",
    .rules = {{"radius", mustBe::whole, limits::filterRadius}},
    .lower = boxFilter<0>,
};

const Operator minFilter{
    .names = "minFilter",
    .signature = "(u: image, radius: number) -> image",
    .topic = Topic::filters,
    .help = "The least value in the box.",
    .rules = meanFilter.rules,
    .keepsStorage = true,
    .locality = {.reach = radiusInSteps},
    .lower = boxFilter<1>,
};

const Operator maxFilter{
    .names = "maxFilter",
    .signature = "(u: image, radius: number) -> image",
    .topic = Topic::filters,
    .help = "The greatest value in the box.",
    .rules = meanFilter.rules,
    .keepsStorage = true,
    .locality = {.reach = radiusInSteps},
    .lower = boxFilter<-1>,
};

const Operator gaussian{
    .names = "gaussian",
    .signature = "(u: image, sigma: number) -> image",
    .topic = Topic::filters,
    .help = "A Gaussian blur, with sigma in mm, cut off at 4 sigma.",
    .rules = {{"sigma", mustBe::positive}},
    .lower = [](const Call& call) -> Field {
      Field image = call[0];
      for (const std::uint32_t axis : passOrder) {
        std::vector<double> weights = gaussianWeights(call, axis);
        if (axis != 0 && weights.size() == 1) continue;
        const double total = 2 * std::accumulate(weights.begin(), weights.end(), 0.0) - weights[0];
        image = windowPass(call, image, axis, {false, 1 / total}, std::move(weights));
      }
      return image;
    },
};

}  // namespace voxql::ops