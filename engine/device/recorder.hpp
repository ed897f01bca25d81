#pragma once

#include "device/device.hpp"

namespace voxql {

/// A queue that allocates, copies and runs nothing. It notes what would be launched, and has the device expect those
/// kernels. Its buffers must end before it does.
class Recorder final : public Queue {
 public:
  explicit Recorder(Device& device) : device_(device) { capabilities_ = device.capabilities(); }

  void requireRoomFor(std::uint64_t bytes) const override { device_.requireRoomFor(bytes); }
  Buffer constant(std::span<const std::byte> bytes) override { return allocate(bytes.size()); }
  void write(const Buffer&, std::span<const std::byte>) override {}
  void read(const Buffer&, std::span<std::byte>, std::size_t) override {}
  void inParts(std::uint64_t count, const std::function<void(Part)>& enqueue) override;

  /// The most that `work` holds at once, beyond what was held before.
  std::uint64_t memoryNeededBy(const std::function<void()>& work);

  std::vector<LaunchRecord> launches;
  /// Of the work that would be cut up, which is recorded whole.
  std::uint64_t parts = 0;
  /// How many more kernels to compile before they have paid for it.
  std::size_t compilesInAdvance = 0;

 private:
  Buffer obtain(std::size_t bytes) override;
  void enqueue(const Kernel& kernel, std::span<const Argument> arguments, LaunchRecord record) override;
  bool choosesToCompile(const Kernel& kernel, std::uint64_t work) override;

  Device& device_;
  std::uint64_t held_ = 0, peak_ = 0;
};

}  // namespace voxql
