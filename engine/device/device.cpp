#include "device/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "device/buffer_pool.hpp"
#include "device/pinned_pool.hpp"
#include "device/programs.hpp"

namespace voxql {
namespace {

constexpr std::size_t wideGroup = 256;
constexpr std::size_t stagingBytes = 2 << 20;

/// In the units of `--memory-limit`, rounded up.
std::string describeBytes(std::uint64_t bytes) {
  const int shift = bytes < 4 << 20 ? 10 : 20;
  return fmt::format("{}{} ({} bytes)", ((bytes - 1) >> shift) + 1, shift == 10 ? 'K' : 'M', bytes);
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Capabilities capabilitiesOf(const FoundDevice& device) {
  const std::string_view forced = environment("VOXQL_KERNEL_SHAPE");
  const bool wanted = forced == "gpu" || (forced != "cpu" && device.info.type != "cpu");
  const bool wide = wanted && device.handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() >= wideGroup;
  const std::string extensions = device.handle.getInfo<CL_DEVICE_EXTENSIONS>();
  return {.cpuShape = !wide,
          .isCpu = device.info.type == "cpu",
          .group = wide ? wideGroup : 1,
          .computeUnits = device.handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .localBytes = device.handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          .largestBuffer = device.handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .atomics64 = extensions.find("cl_khr_int64_extended_atomics") != std::string::npos &&
                       environment("VOXQL_NO_ATOMICS64").empty()};
}

std::string buildOptions(const FoundDevice& device, const Capabilities& capabilities) {
  // Oclgrind runs some optimised vector code wrongly.
  return fmt::format("-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w -DCPU_SHAPE={:d} -DRACE_CHECK={}",
                     capabilities.cpuShape, isOclgrind(device.handle) ? "1 -cl-opt-disable" : "0");
}

cl::Context contextFor(const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::Context context(device, nullptr, nullptr, nullptr, &status);
  requireSuccess(status, "create a context");
  return context;
}

cl::CommandQueue queueFor(const cl::Context& context, const cl::Device& device, bool profile) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, profile ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  requireSuccess(status, "create a queue");
  return queue;
}

void setArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument) {
  const bool buffer = argument.kind == Argument::Kind::buffer;
  const void* value = argument.kind == Argument::Kind::value ? argument.value.data() : nullptr;
  requireSuccess(
      buffer ? kernel.setArg(index, sizeof(cl_mem), &argument.memory) : kernel.setArg(index, argument.size, value),
      "set a kernel's argument");
}

}  // namespace

struct Device::State {
  explicit State(const DeviceOptions& options)
      : found(chooseDevice(options.choice)),
        capabilities(capabilitiesOf(found)),
        profile(options.profile),
        limit(options.memoryLimit == 0 ? found.info.memoryBytes
                                       : std::min(options.memoryLimit, found.info.memoryBytes)),
        context(contextFor(found.handle)),
        queue(queueFor(context, found.handle, profile)),
        pool(std::make_shared<BufferPool>(context, queue, limit)),
        pinned(found.info.type == "cpu" ? nullptr : std::make_shared<PinnedPool>(context, found.handle)),
        programs(context, found, buildOptions(found, capabilities), options.extraFiles) {}

  /// Copies through two pinned halves in turn, so that the host fills one while the device takes the other.
  bool writeStaged(const Buffer& buffer, std::span<const std::byte> bytes) {
    if (!pinned || bytes.size() < stagingBytes || pinned->holds(bytes.data())) return false;
    const std::shared_ptr<std::byte> staging = pinned->take(2 * stagingBytes);
    if (!staging) return false;
    std::array<cl::Event, 2> taken;
    cl_int status = CL_SUCCESS;
    for (std::size_t at = 0, half = 0; at < bytes.size() && status == CL_SUCCESS; at += stagingBytes, half ^= 1) {
      const std::size_t count = std::min(stagingBytes, bytes.size() - at);
      if (taken[half]() != nullptr) taken[half].wait();
      std::byte* const part = staging.get() + half * stagingBytes;
      std::memcpy(part, bytes.data() + at, count);
      status =
          queue.enqueueWriteBuffer(cl::Buffer(buffer.memory(), true), CL_FALSE, at, count, part, nullptr, &taken[half]);
      queue.flush();
    }
    requireSuccess(queue.finish(), "finish a copy");
    requireSuccess(status, "copy to the device");
    return true;
  }

  FoundDevice found;
  Capabilities capabilities;
  bool profile;
  std::uint64_t limit;
  cl::Context context;
  cl::CommandQueue queue;
  std::shared_ptr<BufferPool> pool;
  std::shared_ptr<PinnedPool> pinned;
  Programs programs;
  std::map<std::string, Buffer, std::less<>> constants;
  std::function<bool()> reclaim;
  std::function<void()> checkpoint;
  std::uint64_t queuedLaunches = 0, queuedWork = 0;

  std::vector<LaunchRecord> records;
  std::vector<cl::Event> events;
  Traffic traffic;
};

Device::Device(const DeviceOptions& options) : state_(std::make_unique<State>(options)) {}
Device::~Device() { state_->queue.finish(); }

const DeviceInfo& Device::info() const { return state_->found.info; }
const Capabilities& Device::capabilities() const { return state_->capabilities; }

Buffer Device::obtain(std::size_t bytes) {
  while (true) {
    if (Buffer buffer = state_->pool->take(bytes)) return buffer;
    if (state_->reclaim && state_->reclaim()) continue;
    if (state_->constants.empty()) break;
    state_->constants.clear();
  }
  const std::uint64_t need = heldBytes() + BufferPool::capacityFor(bytes);
  requireRoomFor(need);
  throw Error(fmt::format("needs {} of device memory, and the device has less free", describeBytes(need)));
}

void Device::requireRoomFor(std::uint64_t bytes) const {
  if (bytes <= state_->limit) return state_->pool->requireAddressSpaceFor(bytes);
  throw Error(fmt::format("needs at least {} of device memory at once, which is past the memory limit of {}",
                          describeBytes(bytes), describeBytes(state_->limit)));
}

Buffer Device::constant(std::span<const std::byte> bytes) {
  const std::string_view content(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const auto found = state_->constants.find(content); found != state_->constants.end()) return found->second;
  if (state_->constants.size() >= 256) state_->constants.clear();
  Buffer buffer = allocate(bytes.size());
  write(buffer, bytes);
  return state_->constants.emplace(content, buffer).first->second;
}

void Device::setReclaimer(std::function<bool()> reclaim) { state_->reclaim = std::move(reclaim); }
std::uint64_t Device::memoryLimit() const { return state_->limit; }
std::uint64_t Device::heldBytes() const { return state_->pool->held(); }
std::uint64_t Device::peakBytes() const { return state_->pool->peak(); }

void Device::beginRun() {
  state_->pool->releaseStale();
  state_->pool->resetPeak();
}

void Device::releaseIdleBuffers() {
  state_->constants.clear();
  state_->pool->releaseIdle();
}

std::shared_ptr<std::byte> Device::hostMemory(std::size_t bytes) {
  return state_->pinned && bytes >= stagingBytes / 8 ? state_->pinned->take(bytes) : nullptr;
}

void Device::write(const Buffer& buffer, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  state_->traffic.bytesToDevice += bytes.size();
  if (state_->writeStaged(buffer, bytes)) return;
  requireSuccess(
      state_->queue.enqueueWriteBuffer(cl::Buffer(buffer.memory(), true), CL_TRUE, 0, bytes.size(), bytes.data()),
      "copy to the device");
}

void Device::read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset) {
  if (bytes.empty()) return;
  state_->traffic.bytesFromDevice += bytes.size();
  requireSuccess(
      state_->queue.enqueueReadBuffer(cl::Buffer(buffer.memory(), true), CL_TRUE, offset, bytes.size(), bytes.data()),
      "copy from the device");
}

void Device::enqueue(const Kernel& kernel, std::span<const Argument> arguments, LaunchRecord record) {
  State& state = *state_;
  cl::Event* const event = state.profile ? &state.events.emplace_back() : nullptr;
  if (state.profile) state.records.emplace_back(record).kernel = kernel.name;
  cl::Kernel& built = state.programs.get(kernel);
  for (cl_uint index = 0; index < arguments.size(); ++index) setArgument(built, index, arguments[index]);
  const cl_int status =
      state.queue.enqueueNDRangeKernel(built, cl::NullRange, record.workItems, kernel.group, nullptr, event);
  if (status != CL_SUCCESS) requireSuccess(status, fmt::format("launch {}", kernel.name));
  ++state.traffic.launches;
  ++state.queuedLaunches;
}

void Device::pace(std::uint64_t work) {
  // A driver holds every launch that waits in its queue in memory.
  constexpr std::uint64_t mostLaunches = 4096;
  // Some milliseconds at least, beside which a wait costs nothing.
  const std::uint64_t mostWork = std::uint64_t{state_->capabilities.computeUnits} << 27;
  state_->queuedWork += work;
  if (state_->queuedLaunches >= mostLaunches || (state_->checkpoint && state_->queuedWork >= mostWork)) drain();
}

void Device::drain() {
  finish();
  if (state_->checkpoint) state_->checkpoint();
}

void Device::inParts(std::uint64_t parts, const std::function<void(Part)>& enqueue) {
  if (parts <= 1) return enqueue({});
  state_->traffic.partsBegun += parts;
  const auto startOf = [parts](std::uint64_t index) { return static_cast<std::uint32_t>(Part::whole * index / parts); };
  for (std::uint64_t index = 0; index < parts; ++index) {
    enqueue({startOf(index), startOf(index + 1)});
    ++state_->traffic.partsDone;
    drain();
  }
}

void Device::finish() {
  state_->queuedLaunches = state_->queuedWork = 0;
  requireSuccess(state_->queue.finish(), "finish its work");
}

void Device::setCheckpoint(std::function<void()> checkpoint) { state_->checkpoint = std::move(checkpoint); }
void Device::expect(const Kernel& kernel) { state_->programs.expect(kernel); }
void Device::buildExpected(const std::function<void()>& between) { state_->programs.buildExpected(between); }
std::uint64_t Device::programsCompiled() const { return state_->programs.compiled(); }

std::vector<LaunchRecord> Device::takeRecords() {
  std::vector<LaunchRecord> records = std::exchange(state_->records, {});
  const std::vector<cl::Event> events = std::exchange(state_->events, {});
  if (events.empty() || events.size() != records.size()) return records;
  state_->queue.finish();
  const cl_ulong first = events[0].getProfilingInfo<CL_PROFILING_COMMAND_START>();
  for (std::size_t index = 0; index < events.size(); ++index) {
    const cl_ulong start = events[index].getProfilingInfo<CL_PROFILING_COMMAND_START>();
    records[index].startMs = static_cast<double>(start - first) / 1e6;
    records[index].durationMs =
        static_cast<double>(events[index].getProfilingInfo<CL_PROFILING_COMMAND_END>() - start) / 1e6;
  }
  return records;
}

const Traffic& Device::traffic() const { return state_->traffic; }

}  // namespace voxql
