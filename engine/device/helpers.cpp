#include "device/helpers.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/system/address_space.hpp"
#include "core/system/child.hpp"
#include "core/tasks.hpp"
#include "device/binary_cache.hpp"
#include "device/programs.hpp"

namespace voxql {
namespace {

constexpr const char* helperFlag = "--compile-for-parent";
/// Each holds a compiler in memory, and parses PoCL's headers again.
constexpr std::size_t mostCompilers = 4;

bool helpersAreAllowed = false;

}  // namespace

void serveOrAllowHelpers(int argc, char** argv) {
  helpersAreAllowed = true;
  if (argc != 4 || std::string_view(argv[1]) != helperFlag) return;
  try {
    const std::string source = inputFromParent();
    const cl::Device device = chooseDevice(argv[2]).handle;
    compileAndStore(created<cl::Context>("create a context", device, nullptr, nullptr, nullptr), device, argv[3],
                    source);
  } catch (...) {
    // The parent then compiles it, and reports the cause.
    std::_Exit(1);
  }
  std::_Exit(0);
}

std::size_t compilerCount() {
  // A cap on address space is meant for the whole job.
  const bool mayHaveHelpers = helpersAreAllowed && !addressSpaceLeft() && !userCacheFolder().empty();
  return mayHaveHelpers ? std::min(threadCount(), mostCompilers) : 1;
}

std::vector<std::string> helperArguments(std::size_t device, const std::string& options) {
  return {helperFlag, std::to_string(device), options};
}

}  // namespace voxql
