#include "labelling/pointer_jumping.hpp"

#include "ops/field.hpp"
#include "support/harness.hpp"

namespace voxql::bench {
namespace {

constexpr int jumpsInRound = 8;

void renumber(std::vector<std::uint32_t>& labels) {
  std::vector<std::uint32_t> numbers(labels.size() + 1);
  std::uint32_t count = 0;
  for (std::uint32_t& label : labels) {
    if (label != 0 && numbers[label] == 0) numbers[label] = ++count;
    label = numbers[label];
  }
}

}  // namespace

JumpingResult labelByJumping(Device& device, const Image& mask, RootWrites writes) {
  const Layout layout(mask.grid());
  const std::size_t voxels = mask.grid().voxelCount();
  const std::size_t groups = device.groupsFor(voxels);
  const auto quads = static_cast<std::uint32_t>((voxels + 3) / 4);
  const Kernel start{"labelling/pointer_jumping", "start", writes == RootWrites::atomic ? "-DATOMIC" : ""};
  const Buffer input = device.allocate(voxels);
  const Buffer unsettled = device.allocate(4);
  Buffer labels = device.allocate(std::size_t{16} * quads);
  Buffer next = device.allocate(labels.bytes());
  device.write(input, {mask.data(), voxels});

  JumpingResult result;
  const auto label = [&](std::uint32_t mostRounds) {
    std::uint32_t lastUnsettled = 0;
    device.write(unsettled, std::as_bytes(std::span(&lastUnsettled, 1)));
    device.launch(start, groups, {layout, input, labels});
    for (result.rounds = 0; lastUnsettled == result.rounds && result.rounds < mostRounds; std::swap(labels, next)) {
      for (int jump = 0; jump < jumpsInRound; ++jump, std::swap(labels, next)) {
        device.launch(start.named("jump"), groups, {layout, labels, next});
      }
      device.launch({"kernels/copy", "copy"}, device.groupsFor(quads), {labels, quads, next});
      device.launch(start.named("reconnect"), groups, {layout, labels, next, ++result.rounds, unsettled});
      device.read(unsettled, std::as_writable_bytes(std::span(&lastUnsettled, 1)), 0);
    }
  };
  // One round builds the kernels.
  label(1);
  result.milliseconds = medianMilliseconds([&] {
    device.takeRecords();
    return millisecondsOf([&] { label(UINT32_MAX); });
  });
  for (const LaunchRecord& launch : device.takeRecords()) {
    if (launch.kernel == "reconnect") result.reconnectMilliseconds += launch.durationMs;
  }
  result.labels.resize(voxels);
  device.read(labels, std::as_writable_bytes(std::span(result.labels)), 0);
  renumber(result.labels);
  return result;
}

}  // namespace voxql::bench
