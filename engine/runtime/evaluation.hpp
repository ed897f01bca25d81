#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ops/call.hpp"
#include "passes/plan.hpp"
#include "runtime/engine.hpp"
#include "runtime/number_table.hpp"

namespace voxql {

/// Enqueues a plan's steps, or rehearses them if the device is rehearsing.
class Evaluation {
 public:
  struct Hooks {
    /// The field of an Op::channel or Op::cached node.
    std::function<std::shared_ptr<Resident>(const Node&)> leaf;
    /// Takes a goal's list, mask or channels; none for a model that the host has.
    std::function<void(std::size_t goal, std::span<const Field>)> deliver;
    std::function<void(std::size_t step)> beforeStep;
  };

  Evaluation(Engine& engine, const Plan& plan, const Grid& grid, NumberTable& numbers, Hooks hooks);

  /// Throws NodeError for a fault of one operator. A rehearsal also refuses an operator that cannot fit in memory.
  void run();

 private:
  void runStep(const Step& step);
  Field lower(const Step& step);
  bool hasUnknownSize(const Node& node) const;
  Field fieldOf(NodeId id);
  void requireRoom(const Step& step);
  void noteUse(NodeId id);

  Engine& engine_;
  const Plan& plan_;
  const Grid& grid_;
  const Layout layout_;
  NumberTable& numbers_;
  Hooks hooks_;
  std::vector<std::shared_ptr<Resident>> values_;
  /// By node, the steps yet to read it, last first.
  std::vector<std::vector<std::uint32_t>> uses_;
  /// Keeps the current step's operands from being spilled.
  std::vector<Field> held_;
};

}  // namespace voxql
