#include "cli/batch_display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/streams.hpp"
#include "cohort/paths.hpp"
#include "core/encoding.hpp"

namespace voxql::cli {
namespace {

std::string figureText(double number) {
  if (std::isnan(number)) return "-";
  return std::abs(number) >= 1e6 && std::abs(number) < 1e11 ? fmt::format("{:.0f}", number)
                                                            : fmt::format("{:.6g}", number);
}

/// Empty unless some points of the case succeeded.
std::string failedShare(const cohort::CaseResult& result) {
  const auto failed = std::ranges::count_if(result.rows, [](const auto& row) { return !row.error.empty(); });
  return failed == std::ssize(result.rows) ? "" : fmt::format(" at {} of {} points", failed, result.rows.size());
}

/// " at low=1 high=2"; empty without a sweep.
std::string pointText(const cohort::Summary& summary, std::size_t point) {
  std::string text;
  for (std::size_t i = 0; i < summary.manifest.sweeps.size(); ++i) {
    text +=
        fmt::format("{} {}={}", i == 0 ? " at" : "", summary.manifest.sweeps[i].name, summary.points[point].values[i]);
  }
  return terminalText(text);
}

/// At one point, since a mean over a sweep's points describes no method.
std::string labelLines(const cohort::Summary& summary, std::size_t point) {
  std::size_t width = 5;
  for (const auto& label : summary.labels) width = std::max(width, label.column.size());
  std::string lines;
  for (const auto& [column, pooled, points] : summary.labels) {
    const cohort::Spread& spread = points[point];
    if (spread.count == 0) continue;
    lines += fmt::format("{:<{}} {:>7}", terminalText(column), width, spread.count);
    for (const double figure : {spread.mean, spread.deviation, spread.median, spread.min, spread.max}) {
      lines += fmt::format(" {:>11}", figureText(figure));
    }
    lines += '\n';
  }
  if (lines.empty()) return lines;
  const std::string heading = summary.manifest.sweeps.empty() ? "" : pointText(summary, point).substr(1) + ":\n";
  return fmt::format("{}{:<{}}   cases        mean   deviation      median         min         max\n{}", heading,
                     "label", width, lines);
}

std::string bestLines(const cohort::Summary& summary, const cohort::LabelSummary& label) {
  constexpr std::size_t mostCases = 20;
  const auto peakText = [&summary](const std::optional<cohort::Peak>& peak) {
    return peak ? figureText(peak->value) + pointText(summary, peak->point) : "none";
  };
  const std::string name = terminalText(label.column);
  if (!summary.bestMean) return fmt::format("best {}: none, since no row has a finite number for it\n", name);
  std::string lines;
  for (std::size_t i = 0; i < std::min(summary.cases.size(), mostCases); ++i) {
    const cohort::CaseSummary& item = summary.cases[i];
    lines += fmt::format("best {} for {}: {}\n", name, terminalText(item.name), peakText(item.best));
  }
  if (summary.cases.size() > mostCases) lines += fmt::format("(the other cases are in {})\n", cohort::summaryFile);
  const std::size_t count = label.points[summary.bestMean->point].count;
  return lines + fmt::format("best mean {}: {}, over {} of {} cases\n", name, peakText(summary.bestMean), count,
                             summary.cases.size());
}

}  // namespace

std::string terminalText(std::string_view text) {
  std::string plain = readable(text);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return plain;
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
  const std::string line = fmt::format("[{:<{}}] {}/{}  {}", std::string(filled, '#'), barWidth, progress.done,
                                       progress.total, pace(progress));
  drawStatus(line);
  drawnAtMs_ = stopwatch_.milliseconds();
  barIsShown_ = true;
}

void ProgressDisplay::finish() {
  if (std::exchange(barIsShown_, false)) writeStandardError("\n");
}

std::string summaryText(const cohort::Summary& summary, const std::filesystem::path& out, bool page) {
  std::string text =
      summary.bestMean || summary.points.size() == 1
          ? labelLines(summary, summary.bestMean ? summary.bestMean->point : 0)
          : fmt::format("{} points; {} has the means at each\n", summary.points.size(), cohort::summaryFile);
  if (summary.bestLabel) text += bestLines(summary, summary.labels[*summary.bestLabel]);
  const std::size_t count = summary.cases.size();
  text += fmt::format("{} case{}: {} ok, {} failed", count, count == 1 ? "" : "s", count - summary.failedCases(),
                      summary.failedCases());
  if (summary.manifest.resumed > 0) text += fmt::format(" ({} from an earlier run)", summary.manifest.resumed);
  text += fmt::format(", in {:.2f} s\n", summary.manifest.totalMs / 1000);
  text += fmt::format("table:   {}\nsummary: {}\n", (out / cohort::tableFile).string(),
                      (out / cohort::summaryFile).string());
  return page ? text + fmt::format("page:    {}\n", (out / cohort::pageFile).string()) : text;
}

}  // namespace voxql::cli
