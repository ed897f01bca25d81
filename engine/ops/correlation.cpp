#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "ops/histogram.hpp"
#include "ops/lowerings.hpp"

namespace voxql {
namespace {

/// `Box` of kernels/correlation.cl.
struct CorrelationBox {
  std::array<std::uint32_t, 3> radii{};
  std::uint32_t count = 0;
  std::uint32_t stretch = 0, stretches = 0;

  std::uint64_t side(int axis) const { return 2 * std::uint64_t{radii[axis]} + 1; }
  std::size_t binBytes() const { return count < 1 << 8 ? 1 : count < 1 << 16 ? 2 : 4; }
  std::string binDefine() const {
    return binBytes() == 1 ? "-DBIN=uchar" : binBytes() == 2 ? "-DBIN=ushort" : "-DBIN=uint";
  }
};

CorrelationBox correlationBox(const Call& call) {
  CorrelationBox box{.count = static_cast<std::uint32_t>(call.values[6])};
  for (int axis = 0; axis < call.grid.dimension; ++axis) {
    const double radius = std::max(1.0, std::nearbyint(call.values[0] / call.grid.spacing[axis]));
    if (radius > limits::correlationRadius) {
      call.refuse(0, fmt::format("is {} voxels along an axis, which is past the limit of {}", radius,
                                 limits::correlationRadius));
    }
    box.radii[axis] = static_cast<std::uint32_t>(std::min(radius, static_cast<double>(call.grid.size[axis] - 1)));
  }
  // Each stretch starts by counting a whole box. A GPU pays that to have enough work-items.
  const std::uint32_t height = call.layout.height;
  const std::size_t wanted = call.device.capabilities().cpuShape ? 16 * box.side(1) + 256 : 2 * box.side(1) + 8;
  box.stretches = static_cast<std::uint32_t>((height + wanted - 1) / wanted);
  box.stretch = (height + box.stretches - 1) / box.stretches;
  return box;
}

/// A mask that holds every voxel whose box has more than one bin.
Buffer mixedBoxes(const Call& call, const Kernel& setup, const CorrelationBox& box, const Buffer& bins) {
  const Layout& layout = call.layout;
  Buffer marks = call.newMask();
  Buffer spread = call.newMask();
  call.launchOver(setup.named("mark_changes"), layout.octets(), {layout, bins, marks});
  call.launchOver(setup.named("spread_along_x"), layout.words, {layout, marks, box.radii[0], spread});
  for (int axis = 1; axis < call.grid.dimension; ++axis) {
    std::swap(marks, spread);
    call.launchOver(setup.named("spread_across"), layout.words,
                    {layout, marks, box.radii[axis], std::uint32_t{axis == 2}, spread});
  }
  return spread;
}

}  // namespace

Field lower::crossCorrelation(const Call& call) {
  const Layout& layout = call.layout;
  const Capabilities& device = call.device.capabilities();
  const CorrelationBox box = correlationBox(call);
  const Kernel setup{"correlation_setup", "bin_voxels", voxelDefine(call.fields[1].storage) + " " + box.binDefine()};

  const Buffer target = countBins(call, call.plainFormula(call.fields[2], call.fields[3].buffer),
                                  {Binning::Rule::even, box.count, call.numbers, call.slots[4], call.slots[5]});
  const Buffer targetSums = call.device.allocate(2 * sizeof(double));
  call.device.launch(setup.named("sum_target"), 1, {target, box.count, targetSums});
  const Buffer bins = call.device.allocate(layout.paddedVoxels() * box.binBytes());
  call.launchOver(setup, layout.octets(),
                  {layout, call.fields[1].buffer, call.numbers, call.slots[4], call.slots[5], box.count, bins});
  const Buffer mixed = mixedBoxes(call, setup, box, bins);

  const Buffer out = call.newImage();
  const std::size_t group = std::min<std::size_t>(device.group, 64);
  const std::size_t items = layout.paddedVoxels() / layout.height * box.stretches;
  std::size_t groups = device.cpuShape ? call.device.groupsFor(items) : (items + group - 1) / group;
  const std::size_t localBytes = 4 * ((box.count + 32) / 32 * 32 + (box.count / 2 + 1) * group);
  // A count passes the box's size by one while a voxel has entered and another has yet to leave.
  const bool countsFit = box.side(0) * box.side(1) * box.side(2) < 0xffff;
  if (!device.cpuShape && countsFit && localBytes + 256 <= device.localBytes) {
    call.device.launch({"correlation", "correlate", box.binDefine() + " -DLOCAL_COUNTS", {}, group}, groups,
                       {layout, box, bins, mixed, target, targetSums, LocalMemory{localBytes}, out});
    return {out};
  }
  const std::size_t wordsEach = (box.count + 32) / 16 * 16;
  const std::size_t budget = std::min<std::uint64_t>(256 << 20, call.device.memoryLimit() / 8);
  groups = std::clamp<std::size_t>(budget / (4 * wordsEach * group), 1, groups);
  const Buffer counts = call.newFilled(groups * group * wordsEach);
  call.device.launch({"correlation", "correlate", box.binDefine(), {}, group}, groups,
                     {layout, box, bins, mixed, target, targetSums, counts, out});
  return {out};
}

}  // namespace voxql
