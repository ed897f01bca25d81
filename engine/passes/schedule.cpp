// Orders the steps so that few images are alive at once: depth first, the hungriest operand first, and at once any
// step that frees as much as it makes. Adds a step for each goal that takes an image or a list.
#include <fmt/core.h>

#include <algorithm>

#include "passes/passes.hpp"

namespace voxql {
namespace {

/// In masks.
std::size_t weightOf(const Node& node) {
  if (node.op == Op::channel || node.op == Op::cached) return 0;
  return node.type == Type::image ? 32 : node.type == Type::labelling ? 17 : node.type == Type::mask ? 1 : 0;
}

struct Task {
  std::vector<std::size_t> inputs, readers;
  std::size_t weight = 0;
  /// The most that computing it would hold, were nothing shared.
  std::size_t hunger = 0;
  std::size_t waitingInputs = 0, waitingReaders = 0;
  bool done = false;
};

class Scheduler {
 public:
  explicit Scheduler(Plan& plan) : plan_(plan), taskOf_(plan.graph.size()) {
    for (std::size_t goal = 0; goal < plan.outputs.size(); ++goal) addGoalStep(goal);
    tasks_.resize(plan.steps.size());
    for (std::size_t index = 0; index < tasks_.size(); ++index) describeTask(index);
  }

  /// Returns the most weight alive at once.
  std::size_t run() {
    for (const NodeId output : plan_.outputs) descend(taskOf_[output]);
    for (std::size_t index = 0; index < tasks_.size(); ++index) descend(index);
    plan_.steps = std::move(ordered_);
    return peak_;
  }

 private:
  void addGoalStep(std::size_t goal) {
    const NodeId id = plan_.outputs[goal];
    const Node& node = plan_.graph[id];
    if (isScalar(node.type) || node.type == Type::string) return;
    Step step{.node = id, .goal = goal, .inputs = {id}};
    for (const NodeId channel : node.op == Op::compose ? node.operands() : std::span<const NodeId>()) {
      if (std::ranges::find(step.inputs, channel) == step.inputs.end()) step.inputs.push_back(channel);
    }
    plan_.steps.push_back(std::move(step));
  }

  void describeTask(std::size_t index) {
    const Step& step = plan_.steps[index];
    Task& task = tasks_[index];
    if (!step.goal) {
      taskOf_[step.node] = index;
      task.weight = weightOf(plan_.graph[step.node]);
    }
    for (const NodeId input : step.inputs) {
      task.inputs.push_back(taskOf_[input]);
      tasks_[taskOf_[input]].readers.push_back(index);
      ++tasks_[taskOf_[input]].waitingReaders;
    }
    task.waitingInputs = task.inputs.size();
    std::ranges::stable_sort(task.inputs, std::greater(),
                             [this](std::size_t input) { return tasks_[input].hunger - tasks_[input].weight; });
    std::size_t held = 0;
    for (const std::size_t input : task.inputs) {
      task.hunger = std::max(task.hunger, held + tasks_[input].hunger);
      held += tasks_[input].weight;
    }
    task.hunger = std::max(task.hunger, held + task.weight);
  }

  void descend(std::size_t root) {
    std::vector<std::size_t> path{root};
    while (!path.empty()) {
      const Task& task = tasks_[path.back()];
      const auto next = std::ranges::find_if(task.inputs, [this](std::size_t input) { return !tasks_[input].done; });
      if (next != task.inputs.end()) {
        path.push_back(*next);
      } else {
        takeWithFollowers(path.back());
        path.pop_back();
      }
    }
  }

  bool isFree(const Task& task) const {
    std::size_t freed = 0;
    for (const std::size_t input : task.inputs) freed += tasks_[input].waitingReaders == 1 ? tasks_[input].weight : 0;
    return !task.done && task.waitingInputs == 0 && freed >= task.weight;
  }

  void takeWithFollowers(std::size_t first) {
    std::vector<std::size_t> candidates;
    if (!tasks_[first].done) take(first, candidates);
    while (!candidates.empty()) {
      const std::size_t candidate = candidates.back();
      candidates.pop_back();
      if (isFree(tasks_[candidate])) take(candidate, candidates);
    }
  }

  void take(std::size_t index, std::vector<std::size_t>& candidates) {
    Task& task = tasks_[index];
    Step& step = ordered_.emplace_back(std::move(plan_.steps[index]));
    task.done = true;
    alive_ += task.weight;
    peak_ = std::max(peak_, alive_);
    for (const NodeId id : step.inputs) {
      Task& input = tasks_[taskOf_[id]];
      if (--input.waitingReaders == 1) {
        candidates.push_back(
            *std::ranges::find_if(input.readers, [this](std::size_t reader) { return !tasks_[reader].done; }));
      } else if (input.waitingReaders == 0) {
        step.released.push_back(id);
        alive_ -= input.weight;
      }
    }
    for (std::size_t left = task.readers.size(); left-- > 0;) {
      if (--tasks_[task.readers[left]].waitingInputs == 0) candidates.push_back(task.readers[left]);
    }
  }

  Plan& plan_;
  std::vector<std::size_t> taskOf_;
  std::vector<Task> tasks_;
  std::vector<Step> ordered_;
  std::size_t alive_ = 0, peak_ = 0;
};

}  // namespace

std::string passes::schedule(Plan& plan, const PlanContext& context) {
  const double masks = static_cast<double>(Scheduler(plan).run());
  return fmt::format("at most {:.1f} MB of results alive at once",
                     masks * static_cast<double>(Layout(context.grid).maskBytes()) / 1e6);
}

}  // namespace voxql
