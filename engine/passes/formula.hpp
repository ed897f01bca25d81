#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "ops/chain.hpp"

namespace voxql {

struct Formula : Chain {
  /// Its parameters, after the table of numbers: a buffer for each of these, then a slot for each of these.
  std::vector<NodeId> buffers;
  std::vector<NodeId> numbers;
};

/// A formula that gives a number image, a mask, or both. Either may be noNode; the mask is then full. `isInside` says
/// whether the chain computes a node itself. Those that it does are few.
Formula writeFormula(const Graph& graph, const std::function<bool(NodeId)>& isInside, NodeId image, NodeId mask);

}  // namespace voxql