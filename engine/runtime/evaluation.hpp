#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/engine.hpp"
#include "runtime/number_table.hpp"
#include "runtime/steps.hpp"

namespace voxql {

/// Enqueues a plan's steps, and keeps each result for as long as a step will read it.
class Evaluation {
 public:
  struct Hooks {
    /// The field of an input's channel, or of an earlier run's result.
    std::function<std::shared_ptr<Resident>(const Node&)> leaf;
    /// Takes what fieldsOfGoal gives.
    std::function<void(std::size_t goal, std::span<const Field>)> deliver;
    std::function<void()> beforeStep;
  };

  Evaluation(Engine& engine, const Plan& plan, NumberTable& numbers, Hooks hooks);

  /// Throws NodeError for a fault of one operator.
  void run();

 private:
  void runStep(const Step& step);
  void noteUse(NodeId id);

  Engine& engine_;
  const Plan& plan_;
  NumberTable& numbers_;
  Hooks hooks_;
  std::vector<std::shared_ptr<Resident>> values_;
  /// By node, the steps yet to read it, last first.
  std::vector<std::vector<std::uint32_t>> uses_;
};

}  // namespace voxql
