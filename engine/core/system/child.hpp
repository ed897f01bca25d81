#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace voxql {

/// This program, started again with other arguments and with its output discarded. It may fail to start, so the caller
/// looks for its result and not for a status.
class ChildProcess {
 public:
  ChildProcess(std::vector<std::string> arguments, std::string_view input);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Ends it, unless it was waited for.
  ~ChildProcess();

  void wait();

 private:
  pid_t id_ = 0;
};

/// For the child. From then on it also ends when its parent does.
std::string inputFromParent();

}  // namespace voxql
