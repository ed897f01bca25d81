#include "device/recorder.hpp"

namespace voxql {

void Recorder::inParts(std::uint64_t count, const std::function<void(Part)>& enqueue) {
  if (count > 1) parts += count;
  enqueue({});
}

std::uint64_t Recorder::memoryNeededBy(const std::function<void()>& work) {
  const std::uint64_t before = peak_ = held_;
  work();
  return peak_ - before;
}

Buffer Recorder::obtain(std::size_t bytes) {
  const std::size_t capacity = Buffer::capacityFor(bytes);
  held_ += capacity;
  peak_ = std::max(peak_, held_);
  return {{nullptr, [this, capacity](_cl_mem*) { held_ -= capacity; }}, bytes, capacity};
}

bool Recorder::choosesToCompile(const Kernel& kernel, std::uint64_t work) {
  if (device_.wouldCompile(kernel, work)) return true;
  if (compilesInAdvance == 0) return false;
  --compilesInAdvance;
  return true;
}

void Recorder::enqueue(const Kernel& kernel, std::span<const Argument>, LaunchRecord record) {
  launches.emplace_back(std::move(record)).kernel = kernel.name;
  device_.expect(kernel);
}

}  // namespace voxql
