#include "device/queue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "voxql/error.hpp"

namespace voxql {

/// Into how many parts of well under a second to cut work, for a device that runs `groups` groups of `group`
/// work-items at once. Work of a few seconds stays whole, and no part leaves the device half idle.
static std::uint64_t partsFor(Workload work, std::size_t groups, std::size_t group) {
  // A work-item of a wide group is slow, since thousands share a compute unit.
  const std::uint64_t stepsInPart = group == 1 ? 1 << 28 : 1 << 20;
  constexpr std::uint64_t mostLeftWhole = 16;
  const std::uint64_t steps = std::max<std::uint64_t>(work.stepsEach, 1);
  const std::uint64_t rounds = std::max<std::uint64_t>(work.items / (groups * group), 1);
  if (rounds <= mostLeftWhole * stepsInPart / steps) return 1;
  const std::uint64_t itemsInPart = groups * group * std::max<std::uint64_t>(stepsInPart / steps, 1);
  return (work.items + itemsInPart - 1) / itemsInPart;
}

Buffer Queue::allocate(std::size_t bytes) {
  if (Buffer::capacityFor(bytes) <= capabilities().largestBuffer) return obtain(bytes);
  throw Error(fmt::format("a buffer of {} bytes is past the device's limit of {} bytes for one buffer", bytes,
                          capabilities().largestBuffer));
}

void Queue::launch(Kernel kernel, std::size_t groups, std::span<const Argument> arguments) {
  if (kernel.group == 0) kernel.group = capabilities().group;
  std::uint64_t bytes = 0;
  for (const Argument& argument : arguments) bytes += argument.bufferBytes;
  enqueue(kernel, arguments, {{}, tag_, groups * kernel.group, bytes});
  pace(bytes);
}

void Queue::launchInParts(const Kernel& kernel, std::size_t groups, Workload work,
                          std::initializer_list<Argument> arguments) {
  const Capabilities& device = capabilities();
  const std::size_t group = kernel.group == 0 ? device.group : kernel.group;
  const std::size_t groupsAtOnce = device.computeUnits * (device.isCpu ? 1 : 8 * device.group / group);
  const std::uint64_t parts = partsFor(work, std::min(groups, groupsAtOnce), group);
  std::vector<Argument> all(arguments);
  all.emplace_back(Part{});
  inParts(parts, [&](Part part) {
    all.back() = part;
    launch(kernel, std::clamp<std::size_t>((part.of(work.items) + group - 1) / group, 1, groups), all);
  });
  if (parts == 1) pace(work.items * work.stepsEach / group);
}

bool Queue::isWorthCompiling(Kernel kernel, std::uint64_t work) {
  kernel.group = capabilities().group;
  return capabilities_.compilesChains ? *capabilities_.compilesChains : choosesToCompile(kernel, work);
}

std::size_t Queue::groupsFor(std::size_t count) const {
  const Capabilities& device = capabilities();
  // A CPU gets enough stretches to even out uneven work.
  if (device.cpuShape) return std::clamp<std::size_t>(count, 1, 32 * device.computeUnits);
  return std::clamp<std::size_t>((count + device.group - 1) / device.group, 1, 1 << 20);
}

std::size_t Queue::fewGroupsFor(std::size_t count) const {
  return std::min(groupsFor(count), 8 * capabilities().computeUnits);
}

}  // namespace voxql
