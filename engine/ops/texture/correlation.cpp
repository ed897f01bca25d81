#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {
namespace {

/// `Box` of kernels/texture/pearson.cl.
struct CorrelationBox {
  std::array<std::uint32_t, 3> radii{};
  std::uint32_t count = 0;
  std::uint32_t stretch = 0, stretches = 0;

  std::uint64_t side(int axis) const { return 2 * std::uint64_t{radii[axis]} + 1; }
  std::uint64_t voxels() const { return side(0) * side(1) * side(2); }
  /// Each stretch starts by counting a whole box. A GPU pays that to have enough work-items.
  void cutRows(const Call& call) {
    const std::uint32_t height = call.layout.height;
    const std::size_t wanted = call.queue.capabilities().cpuShape ? 16 * side(1) + 256 : 2 * side(1) + 8;
    stretches = static_cast<std::uint32_t>((height + wanted - 1) / wanted);
    stretch = (height + stretches - 1) / stretches;
  }
  std::size_t binBytes() const { return count < 1 << 8 ? 1 : count < 1 << 16 ? 2 : 4; }
  std::string binDefine() const {
    return binBytes() == 1 ? "-DBIN=uchar" : binBytes() == 2 ? "-DBIN=ushort" : "-DBIN=uint";
  }
};

CorrelationBox correlationBox(const Call& call) {
  CorrelationBox box{.count = static_cast<std::uint32_t>(call[6].value)};
  for (int axis = 0; axis < call.grid.dimension; ++axis) {
    const double radius = std::max(1.0, std::nearbyint(call[0].value / call.grid.spacing[axis]));
    if (radius > limits::correlationRadius) {
      call.op.refuse(0, fmt::format("is {} voxels along an axis, which is past the limit of {}", radius,
                                    limits::correlationRadius));
    }
    box.radii[axis] = static_cast<std::uint32_t>(std::min(radius, static_cast<double>(call.grid.size[axis] - 1)));
  }
  box.cutRows(call);
  return box;
}

/// What every method starts from.
struct BinnedImage {
  Buffer bins, target, targetSums;
};

BinnedImage binImage(const Call& call, const CorrelationBox& box) {
  const Layout& layout = call.layout;
  const Kernel setup{"texture/correlation_setup", "bin_voxels", voxelDefine(call[1].storage) + " " + box.binDefine()};
  const Buffer target = countBins(call, call.plainFormula(call[2], call[3].buffer),
                                  {BinRule::even, box.count, call.numbers, call[4].slot, call[5].slot});
  const Buffer targetSums = call.queue.allocate(3 * sizeof(double));
  call.queue.launch(setup.named("sum_target"), 1, {target, box.count, targetSums});
  const Buffer bins = call.queue.allocate(layout.paddedVoxels() * box.binBytes());
  call.queue.launch(setup, call.queue.fewGroupsFor(layout.octets()),
                    {layout, call[1].buffer, call.numbers, call[4].slot, call[5].slot, box.count, bins});
  return {bins, target, targetSums};
}

/// The local memory that the kernels of kernels/texture/correlation_faces.cl declare themselves, and some to spare.
constexpr std::size_t declaredLocalBytes = 6 << 10;

/// Empty where the box or the bins do not suit the kernel.
Buffer slideFacesOnGpu(const Call& call, const CorrelationBox& box, const BinnedImage& image) {
  constexpr std::size_t margin = 16;
  const std::size_t words = box.count / 4 + 1, room = call.queue.capabilities().localBytes - declaredLocalBytes;
  const auto bytesFor = [&](std::size_t group) {
    return 4 * (words * (group + 2 * margin) + margin) + 2 * box.side(2) * group;
  };
  Kernel kernel{"texture/correlation_faces_gpu", "correlate_faces", {}, {}, call.queue.capabilities().group};
  while (kernel.group > Capabilities::leastWideGroup && bytesFor(kernel.group) > room) kernel.group /= 2;
  const bool fits = box.radii[0] <= margin && box.side(1) * box.side(2) <= 0xff && box.side(2) <= 16;
  if (!fits || bytesFor(kernel.group) > room || words > box.side(0) * box.side(2)) return {};
  const std::size_t group = kernel.group = call.queue.fittedGroup(kernel);
  const auto step = static_cast<std::uint32_t>((group - box.side(0) + 1) / 16 * 16);
  const std::size_t tiles = call.layout.width <= group ? 1 : (call.layout.width - group - 1) / step + 2;
  Buffer out = call.newImage();
  call.queue.launch(
      kernel, tiles * call.layout.depth * box.stretches,
      {call.layout, box, image.bins, image.target, image.targetSums, LocalMemory{bytesFor(group)}, out, step});
  return out;
}

/// Empty where the box or the bins do not suit the kernel.
Buffer slideFacesOnCpu(const Call& call, const CorrelationBox& box, const BinnedImage& image) {
  const std::size_t rim = std::size_t{box.radii[0] + 16} / 16 * 32, vectors = box.count / 16 + 1;
  const std::size_t countBytes = box.side(1) * box.side(2) <= 0xff ? 1 : 2;
  const std::size_t room = call.queue.capabilities().localBytes - declaredLocalBytes;
  const auto bytesFor = [&](std::size_t width) {
    return (width + rim) * (16 * vectors * countBytes + 9) + 32 * box.side(2);
  };
  std::uint32_t stripWidth = std::min(32 * call.layout.rowWords, 256U);
  while (stripWidth > 32 && bytesFor(stripWidth) > room) stripWidth = (stripWidth / 32 + 1) / 2 * 32;
  const std::size_t columns = stripWidth + rim, localBytes = bytesFor(stripWidth);
  if (localBytes > room) return {};
  const std::size_t strips = (call.layout.width + stripWidth - 1) / stripWidth;
  Buffer out = call.newImage();
  call.launchInParts(
      {"texture/correlation_faces_cpu", "correlate_faces", countBytes == 1 ? "-DFACE=uchar" : "-DFACE=ushort"},
      {strips * call.layout.depth * box.stretches, columns * box.stretch * (2 * box.side(2) + 4 * vectors)},
      {call.layout, box, image.bins, image.target, image.targetSums, LocalMemory{localBytes}, out, stripWidth});
  return out;
}

/// A mask that holds every voxel whose box has more than one bin.
Buffer mixedBoxes(const Call& call, const CorrelationBox& box, const BinnedImage& image) {
  const Layout& layout = call.layout;
  const Kernel markChanges{"texture/correlation_mixed", "mark_changes", box.binDefine()};
  Buffer marks = call.newMask();
  Buffer spread = call.newMask();
  call.launchOver(markChanges, layout.octets(), {layout, image.bins, marks});
  call.launchOver(markChanges.named("spread_along_x"), layout.words, {layout, marks, box.radii[0], spread});
  for (int axis = 1; axis < call.grid.dimension; ++axis) {
    std::swap(marks, spread);
    call.launchOver(markChanges.named("spread_across"), layout.words,
                    {layout, marks, box.radii[axis], std::uint32_t{axis == 2}, spread});
  }
  return spread;
}

Buffer slideVoxels(const Call& call, const CorrelationBox& box, const BinnedImage& image) {
  const Layout& layout = call.layout;
  const Capabilities& device = call.queue.capabilities();
  const Buffer mixed = mixedBoxes(call, box, image);
  Buffer out = call.newImage();
  const std::size_t group = std::min<std::size_t>(device.group, 64);
  const std::size_t items = layout.paddedVoxels() / layout.height * box.stretches;
  std::size_t groups = device.cpuShape ? call.queue.groupsFor(items) : (items + group - 1) / group;
  const Workload work{items, 2 * (box.stretch + box.radii[1]) * box.side(0) * box.side(2)};
  const std::size_t localBytes = 4 * (std::size_t{box.count + 32} / 32 * 32 + (box.count / 2 + 1) * group);
  // A count passes the box's size by one while a voxel has entered and another has yet to leave.
  if (!device.cpuShape && box.voxels() < 0xffff && localBytes + 256 <= device.localBytes) {
    call.queue.launchInParts(
        {"texture/correlation", "correlate", box.binDefine() + " -DLOCAL_COUNTS", {}, group}, groups, work,
        {layout, box, image.bins, mixed, image.target, image.targetSums, LocalMemory{localBytes}, out});
    return out;
  }
  const std::size_t wordsEach = std::size_t{box.count + 32} / 16 * 16;
  // At most two images and a mask as operands, the bins, two masks and the result.
  const std::uint64_t held = 3 * (layout.imageBytes() + layout.maskBytes()) + image.bins.bytes() + image.target.bytes();
  const std::size_t budget = std::min<std::uint64_t>(256 << 20, scratchBudget(call.queue, 8, held));
  groups = std::clamp<std::size_t>(budget / (4 * wordsEach * group), 1, groups);
  const Buffer counts = newFilled(call.queue, groups * group * wordsEach);
  call.queue.launchInParts({"texture/correlation", "correlate", box.binDefine(), {}, group}, groups, work,
                           {layout, box, image.bins, mixed, image.target, image.targetSums, counts, out});
  return out;
}

Field correlate(const Call& call) {
  const CorrelationBox box = correlationBox(call);
  const BinnedImage image = binImage(call, box);
  // Sliding by faces costs more with more bins, so it serves only bins that fit in a byte. It keeps a box's counts in
  // 15 bits.
  if (box.binBytes() == 1 && box.voxels() < 1 << 15) {
    const auto slideFaces = call.queue.capabilities().cpuShape ? slideFacesOnCpu : slideFacesOnGpu;
    if (Buffer out = slideFaces(call, box, image)) return {out};
  }
  return {slideVoxels(call, box, image)};
}

}  // namespace

const Operator crossCorrelation{
    .names = "crossCorrelation",
    .signature = "(radius: number, u: image, v: image, a: mask, lo: number, hi: number, bins: number) -> image",
    .topic = Topic::statistics,
    .help = "Pearson's correlation of u's histogram in a box around each voxel with v's histogram over a.",
    .rules = {{"radius", mustBe::notNegative}, {"bins", mustBe::atLeastOne, limits::bins}},
    .lower = correlate,
};

}  // namespace voxql::ops
