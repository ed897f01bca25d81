#include <cstdlib>
#include <mutex>

#include "device/discovery.hpp"

namespace voxql {

void prepareDrivers() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Group sizes are fixed in the source, so PoCL gains nothing by compiling each kernel again at its first launch.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  });
}

}  // namespace voxql
