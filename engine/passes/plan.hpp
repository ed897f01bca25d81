#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "passes/formula.hpp"

namespace voxql {

/// Results of earlier runs, by keys that are equal only for equal values.
class EarlierResults {
 public:
  virtual ~EarlierResults() = default;
  virtual std::uint64_t keyOf(const Node& node, const PlacedGrid& grid, std::span<const std::uint64_t> operandKeys) = 0;
  /// The payload of the leaf that is to stand for it: a number, or a CachedId.
  virtual std::optional<Payload> recall(std::uint64_t key) = 0;
};

struct PlanContext {
  /// As the language gave it.
  const Graph& written;
  std::vector<PlacedGrid> grids;
  /// That of the first load.
  GridId firstGrid = 0;
  std::vector<InputShape> inputs;
  bool optimize = true;
  std::uint64_t memoryLimit = 0;
  EarlierResults* earlier = nullptr;
  bool cpuShape = false;
};

/// One node to compute, one image or list to hand to a goal, or the end of a loop's turn.
struct Step {
  NodeId node;
  std::optional<std::size_t> goal;
  /// What must be ready first, each once.
  std::vector<NodeId> inputs;
  std::optional<Formula> formula;
  /// Whether it reads the operand of its first operand's `not`.
  bool negated = false;
  /// The inputs that no later step reads.
  std::vector<NodeId> released;
  /// For a loop, how many of the steps after it make one turn. The last of them ends the turn.
  std::size_t turnSteps = 0;
  bool endsTurn = false;

  bool givesNode() const { return !goal && !endsTurn; }
};

/// Where a number or bool lives.
struct NumberPlace {
  enum class Source : std::uint8_t { constant, device, host };
  static constexpr std::uint32_t noSlot = ~0U;

  Source source = Source::constant;
  /// In the device's table, if a kernel reads or writes it.
  std::uint32_t slot = noSlot;
  double constant = 0;
};

/// Everything about a run that is decided before it starts. Each pass fills in or rewrites a part.
struct Plan {
  Graph graph;
  std::vector<PlacedGrid> grids;
  /// The node of each goal.
  std::vector<NodeId> outputs;
  /// By node. `keys` is empty unless results are kept for later runs.
  std::vector<std::uint64_t> keys;
  /// As certainNodes gives it.
  std::vector<bool> isCertain;
  std::vector<NumberPlace> numbers;

  std::vector<Step> steps;

  /// The table of numbers starts with the results that the host will read. Then come
  /// the other results, then the constants.
  std::uint32_t readSlots = 0;
  std::uint32_t resultSlots = 0;
  std::vector<double> constants;

  /// What each pass did, for `voxql plan`.
  std::vector<std::string> notes;
  std::vector<std::pair<Origin, std::string>> loopWays;

  const PlacedGrid& gridOf(NodeId id) const { return grids[graph[id].type.grid]; }
};

/// Whether a node only stands for others, and has no step: a model, or a choice between grids.
bool isBundle(const Node& node);

/// Runs the passes. Throws NodeError.
Plan makePlan(std::vector<NodeId> outputs, const PlanContext& context);

}  // namespace voxql