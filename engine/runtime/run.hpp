#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/cache_view.hpp"
#include "runtime/engine.hpp"
#include "runtime/evaluation.hpp"
#include "runtime/inputs.hpp"
#include "runtime/saver.hpp"

namespace voxql {

/// One program's way from its inputs to its result: plan, rehearse, build, upload, evaluate, save.
class Run {
 public:
  /// `result` already describes the inputs.
  Run(Engine& engine, const Program& program, const RunOptions& options, const Inputs& inputs,
      const Placement& placement, Result result);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  Result execute();
  std::string describe(PlanFormat format);

 private:
  /// Until then a run uses only what never changes in the engine.
  void takeTurn();
  void makeThePlan();
  std::vector<LaunchRecord> recordLaunches();
  void finishLoading();
  /// Returns the milliseconds of compute. Only the first evaluation brings images back.
  double evaluate(NumberTable& numbers, bool isFirst);
  void deliverImage(Evaluation& evaluation, std::size_t goal);
  void deliverValue(std::size_t goal, double scalar, const Columns& columns);
  void collectProfile();
  void reportProgress();

  /// First, so that it is given up after all that holds the device's memory.
  std::unique_lock<std::mutex> turn_;
  Engine& engine_;
  Device& device_;
  const Program& program_;
  const RunOptions& options_;
  const Inputs& inputs_;
  const Placement& placement_;
  Result result_;
  bool usesCache_;
  Sources sources_;
  std::unique_ptr<CacheView> cacheView_;
  Plan plan_;
  Saver saver_;
  /// In steps, without the parts of long ones.
  Progress progress_;
  std::uint64_t partsForeseen_ = 0;
  Traffic before_;
  std::uint64_t spilledBefore_ = 0, compiledBefore_ = 0;
};

}  // namespace voxql
