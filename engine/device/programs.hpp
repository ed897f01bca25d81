#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "core/embedded.hpp"
#include "device/binary_cache.hpp"
#include "device/kernel.hpp"
#include "device/opencl.hpp"

namespace voxql {

/// One device's programs: in memory, else from the disk cache, else from source.
class Programs {
 public:
  Programs(cl::Context context, const FoundDevice& device, std::string options, EmbeddedFiles extraFiles);

  /// `kernel.group` must be set.
  cl::Kernel& get(const Kernel& kernel);
  /// Notes a kernel for buildExpected().
  void expect(const Kernel& kernel);
  /// Builds the programs noted so far, side by side. `between` runs on this thread, and may throw to stop.
  void buildExpected(const std::function<void()>& between);

  std::uint64_t compiled() const { return compiled_; }

 private:
  struct Entry {
    std::string source;
    std::string options;
    cl::Program program;
    std::map<std::string, cl::Kernel, std::less<>> kernels;
  };

  Entry& entryFor(const Kernel& kernel);
  void build(Entry& entry);
  void buildAll(std::span<Entry* const> work, const std::function<void()>& between);
  bool buildFromCache(Entry& entry, const std::string& key) const;

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  std::string options_;
  EmbeddedFiles extraFiles_;
  bool isPocl_;
  std::size_t mostThreads_;
  BinaryCache cache_;
  std::unordered_map<std::string, Entry> entries_;
  std::vector<Entry*> expected_;
  std::string lookup_;
  std::atomic<std::uint64_t> compiled_ = 0;
};

}  // namespace voxql
