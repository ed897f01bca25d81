#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "ops/field.hpp"
#include "passes/formula.hpp"

namespace voxql {

struct InputShape {
  int channels = 1;
  Storage storage = Storage::float32;
  /// Whether the host has its voxels, so that saving it needs no device.
  bool onHost = true;
};

/// A result of an earlier run.
struct Recalled {
  /// A number's value, or for anything else what the Op::cached node that replaces it is to hold.
  double value;
  Storage storage;
};

/// Results of earlier runs, by keys that are equal only for equal values.
class Recollection {
 public:
  virtual ~Recollection() = default;
  virtual std::uint64_t keyOf(const Node& node, std::span<const std::uint64_t> operandKeys) = 0;
  virtual std::optional<Recalled> recall(std::uint64_t key) = 0;
};

struct PlanContext {
  /// Squeezed.
  Grid grid;
  std::vector<InputShape> inputs;
  bool optimize = true;
  std::uint64_t memoryLimit = 0;
  Recollection* earlier = nullptr;
};

/// One node to compute, or one image or list to hand to a goal.
struct Step {
  NodeId node;
  std::optional<std::size_t> goal;
  /// What must be ready first, each once.
  std::vector<NodeId> inputs;
  std::optional<Formula> formula;
  /// For a ball: it reads the operand of its mask's `not`.
  bool negated = false;
  /// The inputs that no later step reads.
  std::vector<NodeId> released;
};

/// Where a number or bool lives.
struct NumberPlace {
  enum class Kind : std::uint8_t { constant, device, host };

  Kind kind = Kind::constant;
  /// In the device's table, if a kernel reads or writes it.
  std::uint32_t slot = ~0U;
  double constant = 0;
};

/// Everything about a run that is decided before it starts. Each pass fills in or rewrites a part.
struct Plan {
  Graph graph;
  /// The node of each goal.
  std::vector<NodeId> outputs;
  /// By node. `keys` is empty unless results are kept for later runs.
  std::vector<std::uint64_t> keys;
  std::vector<Storage> storage;
  std::vector<NumberPlace> numbers;

  std::vector<Step> steps;

  /// The table of numbers starts with the results that the host will read, in the order they are computed. Then come
  /// the other results, then the constants.
  std::uint32_t readSlots = 0;
  std::uint32_t resultSlots = 0;
  std::vector<double> constants;

  /// What each pass did, for `voxql plan`.
  std::vector<std::string> notes;
};

/// Runs the passes.
Plan makePlan(const Graph& graph, std::vector<NodeId> outputs, const PlanContext& context);

/// An Error that is yet to be given its place.
struct NodeError {
  Origin origin;
  std::string cause;
};

/// Throws NodeError for a live, constant argument that its operator refuses. Needs no grid.
void checkConstantArguments(const Graph& graph, std::span<const NodeId> outputs);

}  // namespace voxql
