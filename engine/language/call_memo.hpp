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
  using Entry = std::uint32_t;

  /// Finds the call, or adds it with noNode as its result.
  Entry enter(DefinitionId definition, std::span<const NodeId> arguments);
  NodeId& result(Entry entry) { return words_[entry]; }

 private:
  struct Bucket {
    std::uint32_t hash;
    Entry entry = noNode;
  };

  void grow();

  /// For each call its result, its definition and its arguments.
  std::vector<std::uint32_t> words_;
  /// Open-addressed, and at most three quarters full.
  std::vector<Bucket> buckets_;
  std::size_t count_ = 0;
};

}  // namespace voxql
