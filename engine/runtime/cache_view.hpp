#pragma once

#include <memory>
#include <vector>

#include "runtime/sources.hpp"

namespace voxql {

/// The session's cache as one run sees it. It holds on to what it recalls, which the cache may drop during the run.
class CacheView : public EarlierResults {
 public:
  CacheView(ResultCache& cache, Sources& sources) : cache_(cache), sources_(sources) {}

  std::uint64_t keyOf(const Node& node, const PlacedGrid& grid, std::span<const std::uint64_t> operandKeys) override;
  std::optional<Payload> recall(std::uint64_t key) override;

  const Held& valueOf(const Node& cached) const { return recalled_.at(bitsOf(cached.payload)); }
  std::uint64_t hits() const { return hits_; }

 private:
  ResultCache& cache_;
  Sources& sources_;
  std::vector<Held> recalled_;
  std::uint64_t hits_ = 0;
};

}  // namespace voxql
