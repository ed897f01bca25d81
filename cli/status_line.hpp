#pragma once

#include <string>
#include <string_view>

#include "core/stopwatch.hpp"
#include "voxql/session.hpp"

namespace voxql::cli {

/// Whether standard error can show a line that is drawn over.
bool errorsGoToTerminal();

inline constexpr const char* clearLine = "\r\033[K";

/// Draws over the terminal's last line.
void drawStatus(const std::string& line);

/// As in 4:05 or 3:04:05.
std::string clockText(double seconds);

/// Says on standard error how far a run is, once it has taken some seconds: on a terminal in one line, and else in
/// lines that come ever more seldom.
class RunDisplay {
 public:
  RunDisplay() = default;
  RunDisplay(const RunDisplay&) = delete;
  RunDisplay& operator=(const RunDisplay&) = delete;
  ~RunDisplay();

  void show(std::string_view name, const Progress& progress);

 private:
  bool terminal_ = errorsGoToTerminal();
  bool isShown_ = false;
  /// From the run's first step, so that compiling does not count.
  Stopwatch stopwatch_;
  double dueMs_ = 0;
};

}  // namespace voxql::cli
