#include "runtime/cache_view.hpp"

namespace voxql {
namespace {

template <typename... Parts>
void appendBytes(std::string& text, const Parts&... parts) {
  (text.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
}

}  // namespace

std::uint64_t CacheView::keyOf(const Node& node, const Grid& grid, std::span<const std::uint64_t> operandKeys) {
  std::string description = "node";
  appendBytes(description, reinterpret_cast<std::uintptr_t>(node.op), node.type.kind);
  // Any other node has its grid from its operands.
  if (holdsVoxels(node.type.kind)) appendBytes(description, grid.size, grid.spacing);
  if (const auto* const source = std::get_if<InputChannel>(&node.payload)) {
    appendBytes(description, inputs_[static_cast<std::size_t>(source->input)]->identity, source->channel);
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
  if (!entry->field) return entry->number;
  fields_.push_back(entry->field);
  return static_cast<CachedId>(fields_.size() - 1);
}

}  // namespace voxql
