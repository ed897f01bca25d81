#include "ops/distance/distance.hpp"

#include <algorithm>
#include <bit>

#include "ops/distance/metric.hpp"

namespace voxql::ops {
namespace {

/// `Pass` of kernels/distance/distance_pass.cl.
struct SweepPass {
  std::uint64_t weightX, weight;
  std::uint64_t cutoff;
  double unitSquared;
  std::uint32_t reachX;
  std::uint32_t isLast, insideUse;
  std::uint32_t lines;
};

/// How the lines along one axis are shared out, and the stacks or the tile that this takes.
struct PassShape {
  Kernel kernel;
  std::size_t groups = 0, lines = 0;
  std::size_t stackBytes = 0, tileBytes = 0;
};

/// See kernels/distance/distance.cl. Each work-item has a stack as long as a line for each line it follows.
PassShape sweepShape(const Call& call, const Metric& metric, int axis) {
  const Capabilities& device = call.queue.capabilities();
  // Lines are few and long, so small groups spread them over the GPU more evenly.
  const std::size_t group = std::min<std::size_t>(device.group, 64);
  const std::size_t length = call.grid.size[axis];
  const std::size_t linesEach = device.cpuShape ? 16 : 1;
  const std::size_t bundles = call.layout.paddedVoxels() / length / linesEach;
  const std::size_t bytesEach = linesEach * (length + 1) * (metric.wide ? 16 : 8);
  // The distances, any wide squares, the flanks, and up to four masks of the operator's.
  const std::size_t images = metric.wide && call.grid.dimension == 3 ? 3 : 1;
  const std::size_t held = images * call.layout.imageBytes() + 8 * call.layout.maskBytes();
  const std::size_t budget = std::min<std::uint64_t>(512 << 20, scratchBudget(call.queue, 5, held));
  const std::size_t wanted = device.cpuShape ? call.queue.groupsFor(bundles) : (bundles + group - 1) / group;
  const std::size_t groups = std::clamp<std::size_t>(budget / bytesEach / group, 1, wanted);
  const std::size_t stacks = std::min(groups * group, bundles);
  return {.kernel = {"distance/distance", axis == 1 ? "sweep_y" : "sweep_z", metric.wide ? "-DWIDE" : "", {}, group},
          .groups = groups,
          .lines = stacks,
          .stackBytes = stacks * bytesEach};
}

/// See kernels/distance/distance_tiles.cl. It serves a GPU wherever a line fits in local memory.
PassShape passShape(const Call& call, const Metric& metric, int axis) {
  const Capabilities& device = call.queue.capabilities();
  const std::size_t length = call.grid.size[axis];
  const std::size_t lineBytes = length * (metric.wide ? 8 : 4) + 2 * ((length + 31) / 32 * 8 + 1);
  const std::size_t lines = std::bit_floor(std::min<std::size_t>((device.localBytes - 256) / lineBytes, 32));
  if (device.cpuShape || lines == 0 || length > 0xffff) return sweepShape(call, metric, axis);
  return {.kernel = {"distance/distance_tiles", axis == 1 ? "search_y" : "search_z", metric.wide ? "-DWIDE" : ""},
          .groups = call.layout.paddedVoxels() / length / lines,
          .lines = lines,
          .tileBytes = lines * lineBytes};
}

}  // namespace

Buffer distanceTransform(const Call& call, const DistanceRequest& request) {
  const Metric metric(call.grid);
  const Layout& layout = call.layout;
  const int lastAxis = call.grid.dimension - 1;
  const std::array shapes{passShape(call, metric, 1), passShape(call, metric, lastAxis)};
  const Buffer flanks = call.queue.allocate(4 * layout.maskBytes());
  call.launchOver(shapes[0].kernel.named("flank_words"), layout.rows(), {layout, request.sites, flanks});

  Buffer distances = call.newImage();
  const Buffer squares = metric.wide && lastAxis == 2 ? call.queue.allocate(2 * layout.imageBytes()) : distances;
  const std::size_t stackBytes = std::max(shapes[0].stackBytes, shapes[1].stackBytes);
  const Buffer stacks = stackBytes > 0 ? call.queue.allocate(stackBytes) : Buffer();
  const std::uint64_t cutoff = std::min(request.cutoff, metric.largest);
  for (int axis = 1; axis <= lastAxis; ++axis) {
    const PassShape& shape = shapes[axis - 1];
    const SweepPass pass{metric.weights[0],
                         metric.weights[axis],
                         cutoff,
                         metric.unitSquared,
                         metric.reach(0, cutoff),
                         axis == lastAxis,
                         static_cast<std::uint32_t>(axis == lastAxis ? request.insideUse : InsideUse::ignored),
                         static_cast<std::uint32_t>(shape.lines)};
    call.queue.launch(shape.kernel, shape.groups,
                      {layout, pass, flanks, squares, request.inside ? request.inside : request.sites, distances,
                       shape.tileBytes > 0 ? Argument(LocalMemory{shape.tileBytes}) : Argument(stacks)});
  }
  return distances;
}

const Operator dt{
    .names = "dt",
    .signature = "(a: mask) -> image",
    .topic = Topic::distances,
    .help = "The distance to the nearest voxel of a outside its interior; negative inside a.",
    .locality = {.within = {0}, .byOutline = true},
    .lower = [](const Call& call) -> Field {
      const Buffer rim = call.newMask();
      call.launchOver({"distance/rim", "find_rim"}, call.layout.words, {call.layout, call[0].buffer, rim});
      return {distanceTransform(call, {rim, call[0].buffer, InsideUse::negativeInside})};
    },
};

const Operator pdt{
    .names = "pdt",
    .signature = "(a: mask) -> image",
    .topic = Topic::distances,
    .help = "The distance to the nearest voxel of a; 0 inside it.",
    .isNeverNegative = true,
    .locality = {.within = {0}, .byOutline = true},
    .lower = [](const Call& call) { return Field{distanceTransform(call, {call[0].buffer})}; },
};

const Operator pdtInside{
    .names = "pdtInside",
    .signature = "(a: mask, b: mask) -> image",
    .topic = Topic::library,
    .help = "pdt(a) inside b, and 0 outside.",
    .locality = {.within = {0, 1}},
    .lower = [](const Call& call) -> Field {
      return {distanceTransform(call, {call[0].buffer, call[1].buffer, InsideUse::zeroOutside})};
    },
};

}  // namespace voxql::ops