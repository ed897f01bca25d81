// Orders the steps so that few images are alive at once: depth first, the hungriest operand first, and at once any
// step that frees as much as it makes. Adds a step for each goal that takes an image or a list.
#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <utility>

#include "ops/leaves.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

/// About the bytes that a step adds.
std::size_t weightOf(const Plan& plan, NodeId id) {
  const Node& node = plan.graph[id];
  if (node.op->lower.launch == nullptr) return 0;
  using enum ValueKind;
  const std::size_t masks = node.type.kind == image ? 32 : node.type.kind == labelling ? 17 : node.type.kind == mask;
  return masks == 0 ? 0 : masks * Layout(plan.gridOf(id)).maskBytes();
}

struct Task {
  std::vector<std::size_t> inputs, readers;
  std::size_t weight = 0;
  /// The most that computing it would hold, were nothing shared.
  std::size_t hunger = 0;
  /// How many ways lead from it to a goal.
  double uses = 0;
  std::size_t waitingInputs = 0, waitingReaders = 0;
  /// The readers before this one are done.
  std::size_t nextReader = 0;
  bool done = false;
};

void addGoalStep(Plan& plan, std::size_t goal) {
  const NodeId id = plan.outputs[goal];
  const Node& node = plan.graph[id];
  if (isScalar(node.type.kind) || node.type.kind == ValueKind::string) return;
  Step step{.node = id, .goal = goal, .inputs = {id}};
  for (const NodeId channel : node.is(ops::compose) ? node.operands : std::span<const NodeId>()) {
    if (std::ranges::find(step.inputs, channel) == step.inputs.end()) step.inputs.push_back(channel);
  }
  plan.steps.push_back(std::move(step));
}

/// Goals are taken as written, or so as to finish with what is alive. A sweep needs the second when what its points
/// share depends on the name that varies fastest.
enum class GoalOrder { asWritten, byLiveResults };

struct Schedule {
  /// Each step's place in the plan, and what it is the last to read.
  std::vector<std::pair<std::size_t, std::vector<NodeId>>> steps;
  /// The most weight alive at once.
  std::size_t peak = 0;
};

class Scheduler {
 public:
  explicit Scheduler(const Plan& plan) : plan_(plan), taskOf_(plan.graph.size()), tasks_(plan.steps.size()) {
    for (std::size_t index = 0; index < tasks_.size(); ++index) describeTask(index);
    for (std::size_t index = tasks_.size(); index-- > 0;) {
      Task& task = tasks_[index];
      task.uses = std::max(task.uses, 1.0);
      for (const std::size_t input : task.inputs) tasks_[input].uses += task.uses;
    }
  }

  Schedule run(GoalOrder order) && {
    for (const NodeId output : plan_.outputs) {
      descend(taskOf_[output]);
      if (order == GoalOrder::byLiveResults) finishLiveResults();
    }
    for (std::size_t index = 0; index < tasks_.size(); ++index) descend(index);
    return std::move(schedule_);
  }

 private:
  std::size_t firstWaitingReader(Task& task) {
    while (tasks_[task.readers[task.nextReader]].done) ++task.nextReader;
    return task.readers[task.nextReader];
  }

  void finishLiveResults() {
    while (!live_.empty()) {
      std::size_t goal = live_.top().second;
      if (tasks_[goal].waitingReaders == 0) live_.pop();
      while (tasks_[goal].waitingReaders > 0) goal = firstWaitingReader(tasks_[goal]);
      descend(goal);
    }
  }

  void describeTask(std::size_t index) {
    const Step& step = plan_.steps[index];
    Task& task = tasks_[index];
    if (!step.goal) {
      taskOf_[step.node] = index;
      task.weight = weightOf(plan_, step.node);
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
    std::vector<NodeId>& released = schedule_.steps.emplace_back(index, std::vector<NodeId>()).second;
    task.done = true;
    alive_ += task.weight;
    schedule_.peak = std::max(schedule_.peak, alive_);
    if (task.weight > 0) live_.emplace(static_cast<double>(task.weight) / task.uses, index);
    for (const NodeId id : plan_.steps[index].inputs) {
      Task& input = tasks_[taskOf_[id]];
      if (--input.waitingReaders == 1) {
        candidates.push_back(firstWaitingReader(input));
      } else if (input.waitingReaders == 0) {
        released.push_back(id);
        alive_ -= input.weight;
      }
    }
    for (std::size_t left = task.readers.size(); left-- > 0;) {
      if (--tasks_[task.readers[left]].waitingInputs == 0) candidates.push_back(task.readers[left]);
    }
  }

  const Plan& plan_;
  std::vector<std::size_t> taskOf_;
  std::vector<Task> tasks_;
  /// Results that were made, with the one that frees the most for each of its uses on top.
  std::priority_queue<std::pair<double, std::size_t>> live_;
  Schedule schedule_;
  std::size_t alive_ = 0;
};

}  // namespace

std::string passes::schedule(Plan& plan, const PlanContext&) {
  for (std::size_t goal = 0; goal < plan.outputs.size(); ++goal) addGoalStep(plan, goal);
  Scheduler scheduler(plan);
  Schedule best = Scheduler(scheduler).run(GoalOrder::asWritten);
  if (Schedule other = std::move(scheduler).run(GoalOrder::byLiveResults); other.peak < best.peak) {
    best = std::move(other);
  }
  std::vector<Step> steps = std::exchange(plan.steps, {});
  for (auto& [index, released] : best.steps) {
    plan.steps.emplace_back(std::move(steps[index])).released = std::move(released);
  }
  return fmt::format("at most {:.1f} MB of results alive at once", static_cast<double>(best.peak) / 1e6);
}

}  // namespace voxql
