#include "cli/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/batch_display.hpp"
#include "cli/streams.hpp"

namespace voxql::cli {

bool errorsGoToTerminal() {
  const char* const kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void drawStatus(const std::string& line) {
  winsize size{};
  const std::size_t width = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  writeStandardError(clearLine + line.substr(0, width - 1));
}

std::string clockText(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

void RunDisplay::show(std::string_view name, const Progress& progress) {
  if (progress.done == 0) {
    stopwatch_ = {};
    dueMs_ = terminal_ ? 1000 : 5000;
  }
  const double ms = stopwatch_.milliseconds();
  if (ms < dueMs_ || progress.done == progress.total) return;
  const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
  const std::string line = fmt::format("{}: {:.1f}% after {}, about {} left", terminalText(name), 100 * share,
                                       clockText(ms / 1000), clockText(ms / 1000 * (1 / share - 1)));
  if (terminal_) {
    drawStatus(line);
  } else {
    writeStandardError(line + "\n");
  }
  isShown_ = terminal_;
  dueMs_ = ms + (terminal_ ? 200 : std::min(ms, 60'000.0));
}

RunDisplay::~RunDisplay() {
  if (isShown_) writeStandardError(clearLine);
}

}  // namespace voxql::cli
