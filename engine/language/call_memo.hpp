#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "language/script.hpp"

namespace voxql {

/// The result of each macro call so far. There may be millions, so they share two flat arrays.
class CallMemo {
 public:
  using Slot = std::uint32_t;

  /// Finds the call, or adds it with noNode as its result.
  Slot enter(DefinitionId definition, std::span<const NodeId> arguments);
  NodeId& result(Slot entry) { return words_[entry]; }

 private:
  struct Bucket {
    std::uint32_t hash;
    Slot entry = noNode;
  };

  void grow();

  /// For each call its result, its definition and its arguments.
  std::vector<std::uint32_t> words_;
  /// Open-addressed, and at most three quarters full.
  std::vector<Bucket> buckets_;
  std::size_t count_ = 0;
};

}  // namespace voxql
