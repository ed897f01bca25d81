#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/streams.hpp"
#include "core/system/process.hpp"

namespace voxql::cli {
namespace {

constexpr const char* clearLine = "\r\033[K";

/// Draws over the terminal's last line.
void drawStatus(const std::string& line) {
  winsize size{};
  const std::size_t width = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  writeStandardError(clearLine + line.substr(0, width - 1));
}

/// As in 4:05 or 3:04:05.
std::string clockText(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// Empty unless some points of the case succeeded.
std::string failedShare(const cohort::CaseResult& result) {
  const auto failed = std::ranges::count_if(result.rows, [](const auto& row) { return !row.error.empty(); });
  return failed == std::ssize(result.rows) ? "" : fmt::format(" at {} of {} points", failed, result.rows.size());
}

}  // namespace

bool errorsGoToTerminal() { return ::isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"; }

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

void ProgressDisplay::start(const cohort::BatchProgress& progress) {
  stopwatch_ = {};
  if (terminal_) drawBar(progress);
}

void ProgressDisplay::advance(const cohort::CaseResult& result, bool resumed, const cohort::BatchProgress& progress) {
  const std::string error = result.firstError();
  const std::string start = fmt::format("[{}/{}] {}: ", progress.done, progress.total, terminalText(result.name));
  std::string lines;
  if (!resumed) {
    for (const std::string& warning : result.warnings) lines += start + "warning: " + terminalText(warning) + "\n";
  }
  if (!error.empty()) {
    lines += fmt::format("{}error{}: {}\n", start, failedShare(result), terminalText(error));
  } else if (!terminal_) {
    lines += start + (resumed ? "ok, from an earlier run" : "ok, " + pace(progress)) + "\n";
  }
  if (!lines.empty()) writeStandardError(terminal_ ? clearLine + lines : lines);
  constexpr double redrawMs = 100;
  const bool isDue =
      !lines.empty() || progress.done == progress.total || stopwatch_.milliseconds() - drawnAtMs_ > redrawMs;
  if (terminal_ && isDue) drawBar(progress);
}

std::string ProgressDisplay::pace(const cohort::BatchProgress& progress) const {
  // Resumed cases take no time, and say nothing of the rest.
  const double rate = static_cast<double>(progress.done - progress.resumed) / (stopwatch_.milliseconds() / 1000);
  if (!(rate > 0)) return {};
  return fmt::format("{:.{}f} cases/s, {} left", rate, rate < 10 ? 2 : 0,
                     clockText(static_cast<double>(progress.total - progress.done) / rate));
}

void ProgressDisplay::drawBar(const cohort::BatchProgress& progress) {
  constexpr std::size_t barWidth = 30;
  const std::size_t filled = progress.total == 0 ? barWidth : barWidth * progress.done / progress.total;
  drawStatus(fmt::format("[{:<{}}] {}/{}  {}", std::string(filled, '#'), barWidth, progress.done, progress.total,
                         pace(progress)));
  drawnAtMs_ = stopwatch_.milliseconds();
  barIsShown_ = true;
}

void ProgressDisplay::finish() {
  if (std::exchange(barIsShown_, false)) writeStandardError("\n");
}

}  // namespace voxql::cli
