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

void NumberTable::change(NodeId id, std::optional<double> value) {
  values_[id] = value;
  const NumberPlace& place = plan_.numbers[id];
  // A session that keeps results reads them all.
  if (place.source == NumberPlace::Source::device && (place.slot < plan_.readSlots || !plan_.keys.empty()))
    pending_.push_back(id);
}

void NumberTable::fetchPending() {
  assertThat(!pending_.empty(), "a number is computed before it is read");
  const auto slotOf = [this](NodeId id) { return plan_.numbers[id].slot; };
  const auto [first, last] = std::ranges::minmax(pending_, {}, slotOf);
  std::vector<double> slots(slotOf(last) - slotOf(first) + 1);
  device_.read(buffer_, std::as_writable_bytes(std::span(slots)), slotOf(first) * sizeof(double));
  for (const NodeId id : pending_) values_[id] = slots[slotOf(id) - slotOf(first)];
  pending_.clear();
}

std::optional<double> NumberTable::known(NodeId id) {
  const NumberPlace& place = plan_.numbers[id];
  if (place.source == NumberPlace::Source::constant) return place.constant;
  if (place.source == NumberPlace::Source::device && !values_[id]) fetchPending();
  return values_[id];
}

double NumberTable::onHost(NodeId id) {
  if (const std::optional<double> value = known(id)) return *value;
  // A chain of arithmetic may be as long as the specification, so no recursion.
  std::vector<NodeId> path{id};
  while (true) {
    const NodeId current = path.back();
    if (const std::optional<double> value = known(current)) {
      path.pop_back();
      if (path.empty()) return *value;
      continue;
    }
    assertThat(isNumberArithmetic(plan_.graph[current]), "only arithmetic waits to be asked for");
    values_[current] = foldOnHost(plan_.graph[current], [&](NodeId operand) {
      const std::optional<double> value = known(operand);
      if (!value) path.push_back(operand);
      return value;
    });
  }
}

}  // namespace voxql
