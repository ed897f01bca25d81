#include "device/parts.hpp"

#include <algorithm>

namespace voxql {

std::uint64_t partsFor(Workload work, std::size_t groups, std::size_t group) {
  // A work-item of a wide group is slow, since thousands share a compute unit.
  const std::uint64_t stepsInPart = group == 1 ? 1 << 28 : 1 << 20;
  constexpr std::uint64_t mostLeftWhole = 16;
  const std::uint64_t steps = std::max<std::uint64_t>(work.stepsEach, 1);
  const std::uint64_t rounds = std::max<std::uint64_t>(work.items / (groups * group), 1);
  if (rounds <= mostLeftWhole * stepsInPart / steps) return 1;
  const std::uint64_t itemsInPart = groups * group * std::max<std::uint64_t>(stepsInPart / steps, 1);
  return (work.items + itemsInPart - 1) / itemsInPart;
}

}  // namespace voxql
