#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cli/status_line.hpp"
#include "cohort/run/batch.hpp"
#include "core/stopwatch.hpp"

namespace voxql::cli {

/// A batch's progress on standard error: a bar on a terminal, and else a line for each case.
class ProgressDisplay {
 public:
  ProgressDisplay() = default;
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { finish(); }

  void start(const cohort::BatchProgress& progress);
  void advance(const cohort::CaseResult& result, bool resumed, const cohort::BatchProgress& progress);
  /// A case that takes long has the bar's place until it ends.
  void step(const std::string& name, const Progress& progress) { case_.show(name, progress); }
  /// Ends the bar's line.
  void finish();

 private:
  std::string pace(const cohort::BatchProgress& progress) const;
  void drawBar(const cohort::BatchProgress& progress);

  bool terminal_ = errorsGoToTerminal();
  bool barIsShown_ = false;
  Stopwatch stopwatch_;
  double drawnAtMs_ = 0;
  RunDisplay case_;
};

/// What a batch or a merge prints at its end.
std::string summaryText(const cohort::Summary& summary, const std::filesystem::path& out, bool page);

/// With "?" for each control character, so that a name can neither break a line nor steer a terminal.
std::string terminalText(std::string_view text);

}  // namespace voxql::cli
