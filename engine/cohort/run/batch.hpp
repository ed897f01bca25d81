#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cohort/cases/cohort.hpp"
#include "cohort/results/summary.hpp"

namespace voxql::cohort {

struct BatchProgress {
  std::size_t done = 0;
  /// Of `done`, those taken from an earlier run.
  std::size_t resumed = 0;
  std::size_t total = 0;
};

/// The functions are called on one thread at a time.
struct BatchOptions {
  Shard shard;
  Criterion best;
  bool page = true;
  /// Called once the job has passed its checks.
  std::function<void(const BatchProgress&)> onStart;
  /// Called as each case is safely recorded.
  std::function<void(const CaseResult&, bool resumed, const BatchProgress&)> onCase;
  /// Called with a case's name and the progress of its run.
  std::function<void(const std::string&, const Progress&)> onStep;
};

/// Reads "I/N". Throws Error.
Shard parseShard(std::string_view text);

/// Runs the shard's cases that the output folder does not hold yet, and writes its table, summary and page.
/// A case's fault is in the summary. Any other is thrown as an Error.
Summary runBatch(Session& session, Cohort cohort, const BatchOptions& options);

}  // namespace voxql::cohort
