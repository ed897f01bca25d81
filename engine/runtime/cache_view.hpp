#pragma once

#include <memory>
#include <vector>

#include "passes/plan.hpp"
#include "runtime/result_cache.hpp"

namespace voxql {

/// The session's cache as one run sees it. It holds on to what it recalls, which the cache may drop during the run.
class CacheView : public EarlierResults {
 public:
  /// `inputs` is by load, and null where one is not used.
  CacheView(ResultCache& cache, const std::vector<std::shared_ptr<ResidentImage>>& inputs)
      : cache_(cache), inputs_(inputs) {}

  std::uint64_t keyOf(const Node& node, const Grid& grid, std::span<const std::uint64_t> operandKeys) override;
  std::optional<Payload> recall(std::uint64_t key) override;

  const std::shared_ptr<Resident>& fieldOf(CachedId id) const { return fields_.at(static_cast<std::size_t>(id)); }
  std::uint64_t hits() const { return hits_; }

 private:
  ResultCache& cache_;
  const std::vector<std::shared_ptr<ResidentImage>>& inputs_;
  std::vector<std::shared_ptr<Resident>> fields_;
  std::uint64_t hits_ = 0;
};

}  // namespace voxql
