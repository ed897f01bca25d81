#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "core/embedded.hpp"
#include "device/kernel.hpp"
#include "device/opencl.hpp"

namespace voxql {

/// The files of kernels/.
EmbeddedFiles kernelFiles();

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
  struct Compilation {
    std::string source;
    std::string options;
    cl::Program program;
    std::map<std::string, cl::Kernel, std::less<>> kernels;
  };

  Compilation& entryFor(const Kernel& kernel);
  void build(Compilation& entry);
  void buildAll(std::span<Compilation* const> work, const std::function<void()>& between);
  bool buildFromCache(Compilation& entry, const std::string& key) const;
  /// The text of a kernel file, with each `#include` put in place unless it is among `included` already.
  std::string withIncludes(std::string_view file, const Kernel& kernel, std::set<std::string>& included) const;

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  std::string options_;
  EmbeddedFiles extraFiles_;
  bool isPocl_;
  std::unordered_map<std::string, Compilation> entries_;
  std::vector<Compilation*> expected_;
  std::string lookup_;
  std::atomic<std::uint64_t> compiled_ = 0;
};

}  // namespace voxql
