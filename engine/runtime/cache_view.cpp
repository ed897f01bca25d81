#include "runtime/cache_view.hpp"

namespace voxql {
namespace {

template <typename... Parts>
void appendBytes(std::string& text, const Parts&... parts) {
  (text.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
}

}  // namespace

std::uint64_t CacheView::keyOf(const Node& node, const PlacedGrid& grid, std::span<const std::uint64_t> operandKeys) {
  std::string description = "node";
  appendBytes(description, reinterpret_cast<std::uintptr_t>(node.op), node.type.kind);
  // Any other node has its grid from its operands.
  if (liesOnGrid(node.type.kind)) appendBytes(description, grid.size, grid.spacing, grid.place.value_or(Affine()));
  if (inputIn(node.payload)) {
    const auto* const part = std::get_if<InputChannel>(&node.payload);
    appendBytes(description, sources_.identityOf(node), part != nullptr ? part->channel : ~0U);
  } else {
    appendBytes(description, bitsOf(node.payload));
  }
  for (const std::uint64_t key : operandKeys) appendBytes(description, key);
  return cache_.keyFor(description);
}

std::optional<Payload> CacheView::recall(std::uint64_t key) {
  const ResultCache::Entry* entry = cache_.find(key);
  if (entry == nullptr) return std::nullopt;
  ++hits_;
  if (numberIn(entry->number)) return entry->number;
  recalled_.push_back(entry->value);
  return static_cast<CachedId>(recalled_.size() - 1);
}

}  // namespace voxql
