#include "language/call_memo.hpp"

#include <algorithm>
#include <utility>

namespace voxql {

CallMemo::Slot CallMemo::enter(DefinitionId definition, std::span<const NodeId> arguments) {
  if (4 * count_ >= 3 * buckets_.size()) grow();
  constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
  std::uint64_t mixed = (definition + std::uint64_t{1}) * spread;
  for (const NodeId argument : arguments) mixed = (mixed ^ mixed >> 29 ^ argument) * spread;
  const auto hash = static_cast<std::uint32_t>(mixed >> 32);

  const std::size_t last = buckets_.size() - 1;
  std::size_t at = hash & last;
  for (; buckets_[at].entry != noNode; at = (at + 1) & last) {
    const auto [otherHash, entry] = buckets_[at];
    // Calls of one definition have equally many arguments.
    if (otherHash == hash && words_[entry + 1] == definition &&
        std::equal(arguments.begin(), arguments.end(), words_.begin() + entry + 2)) {
      return entry;
    }
  }
  buckets_[at] = {hash, static_cast<Slot>(words_.size())};
  ++count_;
  words_.insert(words_.end(), {noNode, definition});
  words_.insert(words_.end(), arguments.begin(), arguments.end());
  return buckets_[at].entry;
}

void CallMemo::grow() {
  const std::size_t size = std::max<std::size_t>(256, 2 * buckets_.size());
  for (const Bucket& bucket : std::exchange(buckets_, std::vector<Bucket>(size))) {
    if (bucket.entry == noNode) continue;
    std::size_t at = bucket.hash & (size - 1);
    while (buckets_[at].entry != noNode) at = (at + 1) & (size - 1);
    buckets_[at] = bucket;
  }
}

}  // namespace voxql
