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
  NumberTable(Device& device, const Plan& plan)
      : device_(device), plan_(plan), buffer_(newNumberTable(device, plan)), values_(plan.graph.size()) {}

  const Buffer& buffer() const { return buffer_; }
  /// Notes that a number has a new value. Without one, a step has enqueued it or it is arithmetic for the host.
  void change(NodeId id, std::optional<double> value = std::nullopt);
  /// Waits for the device if the number is not on the host yet.
  double onHost(NodeId id);

 private:
  void fetchPending();
  std::optional<double> known(NodeId id);

  Device& device_;
  const Plan& plan_;
  Buffer buffer_;
  /// By node.
  std::vector<std::optional<double>> values_;
  /// What was enqueued since the last read, and will be needed. It all comes in one copy.
  std::vector<NodeId> pending_;
};

}  // namespace voxql