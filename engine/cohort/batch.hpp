#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cohort/cases.hpp"
#include "cohort/job.hpp"
#include "cohort/summary.hpp"
#include "voxql/session.hpp"

namespace voxql::cohort {

struct BatchProgress {
  std::size_t done = 0;
  /// Of `done`, those taken from an earlier run.
  std::size_t resumed = 0;
  std::size_t total = 0;
};

struct BatchOptions {
  Shard shard;
  /// The label of `--best`, or empty.
  std::string best;
  bool page = true;
  /// Called once the job has passed its checks.
  std::function<void(const BatchProgress&)> onStart;
  /// Called as each case is safely recorded, on one thread at a time.
  std::function<void(const CaseResult&, bool resumed, const BatchProgress&)> onCase;
  /// Called with a case's name and the progress of its run, also on one thread at a time.
  std::function<void(const std::string&, const Progress&)> onStep;
};

/// Reads "I/N". Throws Error.
Shard parseShard(std::string_view text);

/// Runs the shard's cases that job.out does not hold yet, and writes its table, summary and page.
/// A case's fault is in the summary. Any other is thrown as an Error.
Summary runBatch(Session& session, const Job& job, const std::vector<Case>& cases, const BatchOptions& options);

}  // namespace voxql::cohort
