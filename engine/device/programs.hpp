#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "core/embedded.hpp"
#include "device/kernel.hpp"
#include "device/opencl.hpp"

namespace voxql {

/// The files of kernels/.
EmbeddedFiles kernelFiles();

/// The cache on disk keeps its binary. Throws Error with the driver's log.
cl::Program compileAndStore(const cl::Context& context, const cl::Device& device, const std::string& options,
                            const std::string& source);

/// One device's kernels: in memory, else from the disk cache, else from source. A driver's cost is by the program, so
/// the kernels that a run lacks are compiled together. The cache on disk names the program that holds each.
class Programs {
 public:
  Programs(cl::Context context, const FoundDevice& device, std::string options, EmbeddedFiles extraFiles);

  struct Built {
    cl::Kernel& kernel;
    std::size_t group;
  };
  /// `kernel.group` must be set. It is built again for smaller groups if the driver cannot run it with those.
  Built get(const Kernel& kernel);
  /// Notes a kernel for buildExpected().
  void expect(const Kernel& kernel);
  /// Builds the kernels noted so far. `between` may throw to stop.
  void buildExpected(const std::function<void()>& between);
  /// Whether it is built, on disk or expected.
  bool isAtHand(const Kernel& kernel);
  /// A total that the caller keeps for each kernel.
  std::uint64_t& workDoneWithout(const Kernel& kernel) { return entryFor(kernel).workDoneWithout; }

  std::uint64_t compiled() const { return compiled_; }

 private:
  struct Entry {
    std::string source, name;
    /// Its key on disk, and the end of its name in a program, which stands for the key.
    std::string key, suffix;
    /// That of its program, or empty, once the disk was asked.
    std::optional<std::string> programKey;
    cl::Kernel kernel;
    std::size_t greatestGroup = 0;
    std::uint64_t workDoneWithout = 0;
  };
  using Entries = std::vector<Entry*>;

  Entry& entryFor(const Kernel& kernel);
  static const std::string& programKeyOf(Entry& entry);
  void buildAll(Entries work, const std::function<void()>& between);
  /// Null if the disk lacks it.
  cl::Program load(const std::string& programKey) const;
  cl::Program compile(const std::string& source) const;
  /// The first here, and each of the others in a helper.
  void compileAtOnce(std::span<const Entries> programs, const std::function<void()>& between);
  /// The text of a kernel file, with each `#include` put in place unless it is among `included` already.
  std::string withIncludes(std::string_view file, const Kernel& kernel, std::set<std::string>& included) const;

  cl::Context context_;
  cl::Device device_;
  std::size_t deviceIndex_;
  std::string identity_;
  std::string options_;
  EmbeddedFiles extraFiles_;
  bool isPocl_;
  std::unordered_map<std::string, Entry> entries_;
  std::map<std::string, cl::Program> loaded_;
  Entries expected_;
  std::string lookup_;
  std::uint64_t compiled_ = 0;
};

}  // namespace voxql
