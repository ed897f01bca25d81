#pragma once

#include <chrono>

namespace voxql {

class Stopwatch {
 public:
  double milliseconds() const { return std::chrono::duration<double, std::milli>(Steady::now() - start_).count(); }

 private:
  using Steady = std::chrono::steady_clock;
  Steady::time_point start_ = Steady::now();
};

}  // namespace voxql
