#pragma once

#include <optional>
#include <vector>

#include "device/device.hpp"
#include "passes/plan.hpp"

namespace voxql {

/// With the plan's constants in it.
Buffer newNumberTable(Queue& queue, const Plan& plan);

/// A run's numbers: the table on the device, and the host's view of it, which is filled only on demand.
class NumberTable {
 public:
  NumberTable(Device& device, const Plan& plan) : device_(device), plan_(plan), buffer_(newNumberTable(device, plan)) {}

  const Buffer& buffer() const { return buffer_; }
  /// Forgets all results. It comes before each evaluation.
  void reset();
  /// Notes that a step has enqueued this number.
  void computed(NodeId id);
  /// Waits for the device if the number is not on the host yet.
  double onHost(NodeId id);
  /// Reads every result in one copy.
  void fetchAll() { fetch(plan_.resultSlots); }

 private:
  void fetch(std::uint32_t slots);
  std::optional<double> known(NodeId id);

  Device& device_;
  const Plan& plan_;
  Buffer buffer_;
  std::vector<double> fetched_;
  std::uint32_t readable_ = 0;
  std::vector<std::optional<double>> hostResults_;
};

}  // namespace voxql
