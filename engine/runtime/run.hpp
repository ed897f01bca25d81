#pragma once

#include <memory>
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
  Run(Engine& engine, const Program& program, const RunOptions& options, const Inputs& inputs, Result result);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  Result execute();
  std::string describe(PlanFormat format);

 private:
  void makeThePlan();
  std::vector<LaunchRecord> recordLaunches();
  void uploadInputs();
  /// Returns the milliseconds of compute. Only the first evaluation brings images back.
  double evaluate(NumberTable& numbers, bool isFirst);
  void deliverImage(std::size_t goal, std::span<const Field> channels);
  void collectPrints(NumberTable& numbers);
  void keepNumbers(NumberTable& numbers);
  void collectProfile();
  void reportProgress();

  Engine& engine_;
  Device& device_;
  const Program& program_;
  const RunOptions& options_;
  const Inputs& inputs_;
  Result result_;
  /// The first input's, squeezed.
  Grid grid_;
  bool usesCache_;
  /// By load.
  std::vector<bool> used_;
  std::vector<std::shared_ptr<ResidentImage>> uploaded_;
  std::unique_ptr<CacheView> cacheView_;
  Plan plan_;
  std::map<std::size_t, std::vector<double>> lists_;
  Saver saver_;
  /// In steps, without the parts of long ones.
  Progress progress_;
  std::uint64_t partsForeseen_ = 0;
  const Traffic before_ = device_.traffic();
};

}  // namespace voxql
