#include "runtime/cache_view.hpp"

namespace voxql {
namespace {

template <typename... Parts>
void appendBytes(std::string& text, const Parts&... parts) {
  (text.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
}

}  // namespace

CacheView::CacheView(ResultCache& cache, const Grid& grid, const std::vector<std::shared_ptr<ResidentImage>>& inputs)
    : cache_(cache), inputs_(inputs) {
  std::string description = "grid";
  appendBytes(description, grid.size, grid.spacing);
  gridKey_ = cache.keyFor(description);
}

std::uint64_t CacheView::keyOf(const Node& node, std::span<const std::uint64_t> operandKeys) {
  std::string description = "node";
  appendBytes(description, gridKey_, node.op, node.type);
  if (node.op == Op::channel) {
    const auto channel = static_cast<std::size_t>(node.value);
    appendBytes(description, inputs_[channel / 4]->identity, channel % 4);
  } else {
    appendBytes(description, node.value);
  }
  for (const std::uint64_t key : operandKeys) appendBytes(description, key);
  return cache_.keyFor(description);
}

std::optional<Recalled> CacheView::recall(std::uint64_t key) {
  const ResultCache::Entry* entry = cache_.find(key);
  if (entry == nullptr) return std::nullopt;
  ++hits_;
  if (!entry->field) return Recalled{entry->number, Storage::float32};
  fields_.push_back(entry->field);
  return Recalled{static_cast<double>(fields_.size() - 1), entry->field->field.storage};
}

}  // namespace voxql
