#pragma once

#include <string>
#include <string_view>

#include "cohort/run/batch.hpp"
#include "core/stopwatch.hpp"

namespace voxql::cli {

/// Whether standard error can show a line that is drawn over.
bool errorsGoToTerminal();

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

}  // namespace voxql::cli
