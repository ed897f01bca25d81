#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/embedded.hpp"
#include "device/buffer.hpp"
#include "device/kernel.hpp"
#include "device/parts.hpp"
#include "voxql/report.hpp"

namespace voxql {

struct DeviceOptions {
  /// As for `--device`.
  std::string choice = "auto";
  /// 0 means what the device has.
  std::uint64_t memoryLimit = 0;
  bool profile = false;
  /// Kernel files besides those of kernels/, for benchmarks.
  EmbeddedFiles extraFiles;
};

/// What kernels may rely on, and the shape that they take.
struct Capabilities {
  /// The CPU shape has groups of one work-item, each with a long stretch of the work. The GPU shape has wide groups.
  /// VOXQL_KERNEL_SHAPE=cpu|gpu forces one, so that both can be tested on any device.
  bool cpuShape = false;
  std::size_t group = 1;
  std::size_t computeUnits = 1;
  std::size_t localBytes = 0;
  /// 64-bit atom_max. VOXQL_NO_ATOMICS64=1 turns it off, so that the other form can be tested.
  bool atomics64 = false;
};

/// A launch that was rehearsed or profiled.
struct LaunchRecord {
  std::string kernel;
  std::size_t tag = 0;
  std::size_t workItems = 0;
  std::uint64_t bytes = 0;
  double startMs = 0;
  double durationMs = 0;
};

struct Traffic {
  std::uint64_t launches = 0;
  std::uint64_t bytesToDevice = 0;
  std::uint64_t bytesFromDevice = 0;
  /// Of work that was cut up. All its parts count as begun at once.
  std::uint64_t partsRehearsed = 0, partsBegun = 0, partsDone = 0;
};

/// An OpenCL device with one in-order queue. For one thread at a time, except for hostMemory().
class Device {
 public:
  explicit Device(const DeviceOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const DeviceInfo& info() const;
  const Capabilities& capabilities() const;

  /// Uninitialised. Calls the reclaimer until there is room, and throws Error if there is none.
  Buffer allocate(std::size_t bytes);
  /// What a buffer of this size takes from the memory limit.
  static std::size_t roomFor(std::size_t bytes);
  /// Throws Error, saying what is needed, if that many bytes are past the memory limit.
  void requireRoomFor(std::uint64_t bytes) const;
  /// A small read-only table, uploaded once for each content.
  Buffer constant(std::span<const std::byte> bytes);
  /// `reclaim` drops or spills something, and returns false when it has nothing left.
  void setReclaimer(std::function<bool()> reclaim);
  std::uint64_t memoryLimit() const;
  std::uint64_t heldBytes() const;
  std::uint64_t peakBytes() const;
  /// Starts the peak afresh, and releases the buffers that the last runs had no use for.
  void beginRun();
  void releaseIdleBuffers();

  /// Pinned where that helps and can be had; else null.
  std::shared_ptr<std::byte> hostMemory(std::size_t bytes);
  /// Both return once the host's memory is free to change or to read.
  void write(const Buffer& buffer, std::span<const std::byte> bytes);
  void read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset = 0);

  void launch(const Kernel& kernel, std::size_t groups, std::span<const Argument> arguments);
  void launch(const Kernel& kernel, std::size_t groups, std::initializer_list<Argument> arguments) {
    launch(kernel, groups, std::span(arguments.begin(), arguments.size()));
  }
  /// For a kernel that can take long, whose last parameter is the Part of its FOR_EACH_IN_PART. A launch has at most
  /// `groups` groups.
  void launchInParts(const Kernel& kernel, std::size_t groups, Workload work,
                     std::initializer_list<Argument> arguments);
  /// Has `enqueue` do each of so many parts, and after each waits and calls the pulse. A rehearsal has it do the whole.
  void inParts(std::uint64_t parts, const std::function<void(Part)>& enqueue);
  /// Groups for a FOR_EACH over `count` things: on a GPU, one work-item for each.
  std::size_t groupsFor(std::size_t count) const;
  /// Groups that just fill the device, for a kernel that pays for each group, as a reduction does.
  std::size_t fewGroupsFor(std::size_t count) const;
  void finish();
  /// `pulse` is called between launches, with the queue drained often enough for it to stop long work by throwing.
  void setPulse(std::function<void()> pulse);

  /// While rehearsing, nothing is allocated, copied or run: launches are recorded and their programs noted.
  void setRehearsing(bool rehearsing);
  bool rehearsing() const;
  /// The most that a rehearsal has held since the last call, beyond what it held then.
  std::uint64_t takeRehearsedGrowth();
  /// Builds what rehearsals noted. `between` may throw to stop.
  void buildRehearsed(const std::function<void()>& between);
  std::uint64_t programsCompiled() const;

  /// Marks the records of the launches that follow.
  void setTag(std::size_t tag);
  /// Waits for the launches, and gives those recorded since the last call.
  std::vector<LaunchRecord> takeRecords();
  const Traffic& traffic() const;

 private:
  /// Counts work that was enqueued, in bytes or steps, and waits for it once there is much.
  void pace(std::uint64_t work);
  void drain();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace voxql
