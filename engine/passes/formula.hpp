#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "ops/field.hpp"

namespace voxql {

/// The OpenCL source of a fused chain. It names no node and holds no number, so chains of one form share a program.
struct Formula {
  std::string source;
  bool onWords = false;
  /// Its parameters, after the table of numbers: a buffer for each of these, then a slot for each of these.
  std::vector<NodeId> buffers;
  std::vector<NodeId> numbers;
};

struct FormulaScope {
  const Graph& graph;
  /// Whether the chain computes this node itself. Those that it does are few, and hold no `near` inside a `near`.
  std::function<bool(NodeId)> isInside;
  std::function<Storage(NodeId)> storageOf;
};

/// A formula that gives a number image, a mask, or both. Either may be noNode; the mask is then full.
Formula writeFormula(const FormulaScope& scope, NodeId image, NodeId mask);

/// The source that reads one image and one mask.
std::string_view plainFormulaSource(Storage storage);

}  // namespace voxql
