#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "voxql/session.hpp"

/// What the benchmarks of single kernels share.
namespace voxql::bench {

/// A command line of `--name VALUE` pairs.
struct Flags {
  std::map<std::string, std::string> values;

  std::string text(const std::string& name, const std::string& otherwise) const;
  /// From "WIDTHxHEIGHT" or "WIDTHxHEIGHTxDEPTH".
  Grid grid(const std::string& name, const Grid& otherwise) const;
};

/// Runs `body` and gives the exit status. Only the flags that `usage` names are accepted.
int runBenchmark(int argc, char** argv, const std::string& usage, const std::function<void(const Flags&)>& body);

std::string sizeText(const Grid& grid);
/// Throws unless `right`.
void requireRight(bool right, const std::string& what);

/// The same well-mixed bits for the same index, on any machine.
inline std::uint32_t randomBits(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<std::uint32_t>((bits ^ bits >> 32) * 0xd6e8feb86659fd93 >> 32);
}

/// From 0 up to 1.
inline float randomShare(std::uint64_t index) { return static_cast<float>(randomBits(index) >> 8) / (1 << 24); }

template <typename Work>
double millisecondsOf(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The median of up to 15 measurements in ms, and of fewer where they take more than a second in all.
double medianMilliseconds(const std::function<double()>& measure);

/// An operator on the number image `u` or the mask `a` of u's voxels above 0.
struct Timed {
  std::string expression;
  /// A number that needs `result`, so that timed runs bring no image back. Empty where `result` is a list.
  std::string reader;
};

struct Measurement {
  /// From the start of the operator's first launch to the end of its last, by OpenCL events.
  double milliseconds = 0;
  std::size_t launches = 0;
  /// The print "summary", and the image "result" if there is one.
  Result result;
};

/// A session that profiles, and keeps nothing between runs.
Session openSession(const Flags& flags);
Measurement measure(Session& session, const Image& image, const Timed& timed);

/// The same device, for the kernels in bench/.
DeviceOptions deviceOptions(const Flags& flags);

}  // namespace voxql::bench
