#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/buffer.hpp"
#include "device/kernel.hpp"
#include "device/parts.hpp"

namespace voxql {

/// What kernels may rely on, and the shape that they take.
struct Capabilities {
  /// The CPU shape has groups of one work-item, each with a long stretch of the work. The GPU shape has wide groups.
  /// VOXQL_KERNEL_SHAPE=cpu|gpu forces one, so that both can be tested on any device.
  bool cpuShape = false;
  bool isCpu = false;
  /// The most that a group has. A kernel gets fewer where the driver says so, but no fewer than leastWideGroup.
  std::size_t group = 1;
  static constexpr std::size_t leastWideGroup = 64;
  std::size_t computeUnits = 1;
  std::size_t localBytes = 0;
  std::uint64_t largestBuffer = 0, memoryLimit = 0;
  /// What makes kernels faster, or for denormals more exact. VOXQL_WITHOUT turns them off, for tests.
  bool doubles = false, exactDivision = false, denormals = false, atomics64 = false;
  /// Set by VOXQL_CHAINS=compiled|general, so that both ways to run a chain can be tested.
  std::optional<bool> compilesChains;
};

/// A launch that was recorded or profiled.
struct LaunchRecord {
  std::string kernel;
  std::size_t tag = 0;
  std::size_t workItems = 0;
  std::uint64_t bytes = 0;
  double startMs = 0;
  double durationMs = 0;
};

/// What host code puts its work on, in order: a Device, which does it, or a Recorder.
class Queue {
 public:
  virtual ~Queue() = default;

  const Capabilities& capabilities() const { return capabilities_; }
  std::uint64_t memoryLimit() const { return capabilities_.memoryLimit; }
  /// Throws Error, saying what is needed, if that many bytes are past the memory limit.
  virtual void requireRoomFor(std::uint64_t bytes) const = 0;

  /// Uninitialised. Throws Error if there is no room.
  Buffer allocate(std::size_t bytes);
  /// A small read-only table, uploaded once for each content.
  virtual Buffer constant(std::span<const std::byte> bytes) = 0;
  /// Both return once the host's memory is free to change or to read.
  virtual void write(const Buffer& buffer, std::span<const std::byte> bytes) = 0;
  virtual void read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset) = 0;

  void launch(Kernel kernel, std::size_t groups, std::span<const Argument> arguments);
  void launch(const Kernel& kernel, std::size_t groups, std::initializer_list<Argument> arguments) {
    launch(kernel, groups, std::span(arguments.begin(), arguments.size()));
  }
  /// For a kernel that can take long, whose last parameter is the Part of its FOR_EACH_IN_PART. A launch has at most
  /// `groups` groups.
  void launchInParts(const Kernel& kernel, std::size_t groups, Workload work,
                     std::initializer_list<Argument> arguments);
  /// Has `enqueue` do each of so many parts, with a chance to stop after each.
  virtual void inParts(std::uint64_t parts, const std::function<void(Part)>& enqueue) = 0;
  /// For a kernel that a general one can stand in for, at a cost of `work` operations on a voxel.
  bool isWorthCompiling(Kernel kernel, std::uint64_t work);
  /// The size of the groups that a launch of it will have, for the few kernels whose host code depends on that.
  virtual std::size_t fittedGroup(const Kernel& kernel) {
    return kernel.group == 0 ? capabilities_.group : kernel.group;
  }
  /// Groups for a FOR_EACH over `count` things: on a GPU, one work-item for each.
  std::size_t groupsFor(std::size_t count) const;
  /// Groups that just fill the device, for a kernel that pays for each group, as a reduction does.
  std::size_t fewGroupsFor(std::size_t count) const;

  /// Marks the records of the launches that follow.
  void setTag(std::size_t tag) { tag_ = tag; }

 protected:
  virtual Buffer obtain(std::size_t bytes) = 0;
  /// The kernel's group is set, and so is all of the record but its name and times.
  virtual void enqueue(const Kernel& kernel, std::span<const Argument> arguments, LaunchRecord record) = 0;
  virtual bool choosesToCompile(const Kernel& kernel, std::uint64_t work) = 0;
  /// Counts work that was enqueued, in bytes or steps.
  virtual void pace(std::uint64_t /*work*/) {}

  Capabilities capabilities_;

 private:
  std::size_t tag_ = 0;
};

}  // namespace voxql
