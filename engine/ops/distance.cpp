#include "ops/distance.hpp"

#include <algorithm>

#include "ops/lowerings.hpp"
#include "ops/metric.hpp"

namespace voxql {
namespace {

/// `Pass` of kernels/distance.cl.
struct SweepPass {
  std::uint64_t weightX, weight;
  std::uint64_t cutoff;
  double unitSquared;
  std::uint32_t reachX;
  std::uint32_t isLast, isSigned;
  std::uint32_t stackCount;
};

/// How the lines along one axis are shared out. Each work-item has a stack as long as a line for each line it follows.
struct SweepShape {
  SweepShape(const Call& call, const Metric& metric, std::size_t group, int axis) {
    const bool cpu = call.device.capabilities().cpuShape;
    const std::size_t length = call.grid.size[axis];
    const std::size_t linesEach = cpu ? 16 : 1;
    const std::size_t bundles = call.layout.paddedVoxels() / length / linesEach;
    const std::size_t bytesEach = linesEach * (length + 1) * (metric.wide ? 16 : 8);
    const std::size_t budget = std::min<std::uint64_t>(512 << 20, call.device.memoryLimit() / 5);
    const std::size_t wanted = cpu ? call.device.groupsFor(bundles) : (bundles + group - 1) / group;
    groups = std::clamp<std::size_t>(budget / bytesEach / group, 1, wanted);
    stacks = std::min(groups * group, bundles);
    bytes = stacks * bytesEach;
  }

  std::size_t groups, stacks, bytes;
};

}  // namespace

Buffer distanceTransform(const Call& call, const DistanceRequest& request) {
  const Metric metric(call.grid);
  const Layout& layout = call.layout;
  // Lines are few and long, so small groups spread them over the GPU more evenly.
  const std::size_t group = std::min<std::size_t>(call.device.capabilities().group, 64);
  const Kernel flank{"distance", "flank_words", metric.wide ? "-DWIDE" : "", {}, group};
  const Buffer flanks = call.device.allocate(4 * layout.maskBytes());
  call.device.launch(flank, group == 1 ? call.device.groupsFor(layout.rows()) : (layout.rows() + group - 1) / group,
                     {layout, request.sites, flanks});

  const int lastAxis = call.grid.dimension - 1;
  const std::array shapes{SweepShape(call, metric, group, 1), SweepShape(call, metric, group, lastAxis)};
  Buffer distances = call.newImage();
  const Buffer squares = metric.wide && lastAxis == 2 ? call.device.allocate(2 * layout.imageBytes()) : distances;
  const Buffer stacks = call.device.allocate(std::max(shapes[0].bytes, shapes[1].bytes));
  const std::uint64_t cutoff = std::min(request.cutoff, metric.largest);
  for (int axis = 1; axis <= lastAxis; ++axis) {
    const SweepShape& shape = shapes[axis - 1];
    const SweepPass pass{metric.weights[0],
                         metric.weights[axis],
                         cutoff,
                         metric.unitSquared,
                         metric.reach(0, cutoff),
                         axis == lastAxis,
                         axis == lastAxis && request.inside,
                         static_cast<std::uint32_t>(shape.stacks)};
    call.device.launch(
        flank.named(axis == 1 ? "sweep_y" : "sweep_z"), shape.groups,
        {layout, pass, flanks, squares, request.inside ? request.inside : request.sites, distances, stacks});
  }
  return distances;
}

namespace lower {

Field dt(const Call& call) {
  const Buffer& mask = call.fields[0].buffer;
  const Buffer rim = call.newMask();
  call.launchOver({"rim", "find_rim"}, call.layout.words, {call.layout, mask, rim});
  return {distanceTransform(call, {rim, mask})};
}

Field pdt(const Call& call) { return {distanceTransform(call, {call.fields[0].buffer})}; }

}  // namespace lower
}  // namespace voxql
