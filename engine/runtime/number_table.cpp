#include "runtime/number_table.hpp"

#include <bit>

namespace voxql {

Buffer newNumberTable(Queue& queue, const Plan& plan) {
  std::vector<double> table(plan.resultSlots);
  table.insert(table.end(), plan.constants.begin(), plan.constants.end());
  // Few distinct sizes let the pool reuse the buffer from run to run.
  Buffer buffer = queue.allocate(sizeof(double) * std::bit_ceil(table.size() + 16));
  if (!plan.constants.empty()) queue.write(buffer, std::as_bytes(std::span(table)));
  return buffer;
}

void NumberTable::reset() {
  fetched_.clear();
  readable_ = 0;
  hostResults_.assign(plan_.graph.size(), std::nullopt);
}

void NumberTable::computed(NodeId id) {
  if (plan_.numbers[id].slot < plan_.readSlots) readable_ = plan_.numbers[id].slot + 1;
}

void NumberTable::fetch(std::uint32_t slots) {
  const std::size_t first = fetched_.size();
  if (slots <= first) return;
  fetched_.resize(slots);
  device_.read(buffer_, std::as_writable_bytes(std::span(fetched_).subspan(first)), first * sizeof(double));
}

std::optional<double> NumberTable::known(NodeId id) {
  const NumberPlace& place = plan_.numbers[id];
  if (place.source == NumberPlace::Source::constant) return place.constant;
  if (place.source == NumberPlace::Source::host) return hostResults_[id];
  if (place.slot >= fetched_.size()) fetch(readable_);
  return fetched_.at(place.slot);
}

double NumberTable::onHost(NodeId id) {
  // A chain of arithmetic may be as long as the specification, so no recursion.
  std::vector<NodeId> path{id};
  while (true) {
    const NodeId current = path.back();
    if (const std::optional<double> value = known(current)) {
      path.pop_back();
      if (path.empty()) return *value;
      continue;
    }
    hostResults_[current] = foldOnHost(plan_.graph[current], [&](NodeId operand) {
      const std::optional<double> value = known(operand);
      if (!value) path.push_back(operand);
      return value;
    });
  }
}

}  // namespace voxql
