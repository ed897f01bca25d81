// Makes the steps. A voxel-by-voxel node joins the kernel of its readers when they are all in one; with rewrites off,
// every node is a step by itself.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "ops/voxelwise/voxelwise.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

// Caps that keep a kernel's registers, arguments and compile time in bounds.
constexpr std::size_t mostNodes = 40;
constexpr std::size_t mostBuffers = 12;
constexpr std::size_t mostImages = 6;
constexpr std::size_t mostNears = 3;
// What lies under a `near` is computed for every neighbouring word.
constexpr std::size_t mostUnderNear = 6;
// Each form of chain is a program to compile, which takes as long as thousands of launches. Where a formula has more
// forms than the first number, only the most useful stay fused.
constexpr std::size_t mostForms = 64;
constexpr std::size_t usefulForms = 16;

bool isFormulaPart(const Node& node) {
  return roleOf(node) == Role::words || roleOf(node) == Role::voxels || roleOf(node) == Role::neighbourhood;
}

/// The kernel that a node heads. One works on words or on voxels, so it cannot hold both `near` and number images.
struct KernelGroup {
  std::size_t nodes = 0, nears = 0, underNear = 0;
  bool hasVoxels = false;
  std::vector<NodeId> buffers;
};

struct FusionState {
  std::uint32_t readers = 0;
  /// Whether it is, or is plain logic that alone reads, a `near` or a comparison.
  bool leadsToNear = false, leadsToVoxels = false;
  bool mustBeStored = false, underNear = false;
  /// The head of the kernel that its readers are in, and then the one that it is in.
  NodeId head = noNode;
};

class Fuser {
 public:
  Fuser(Plan& plan, const PlanContext& context)
      : plan_(plan),
        graph_(plan.graph),
        enabled_(context.optimize),
        memoryLimit_(context.memoryLimit),
        states_(graph_.size()),
        groups_(graph_.size()) {}

  /// The nodes that `apart` marks join no other's kernel.
  std::size_t run(const std::vector<bool>& apart = {}) {
    survey();
    plan_.steps.clear();
    for (NodeId id = 0; id < apart.size(); ++id) states_[id].mustBeStored = apart[id];
    for (const NodeId output : plan_.outputs) states_[output].mustBeStored = true;
    for (NodeId id = graph_.size(); id-- > 0;) place(id);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (states_[id].head == id) plan_.steps.push_back(stepFor(id));
    }
    return fused_;
  }

  /// After a run: what the next must keep apart so that few programs are compiled. Empty if they are few already.
  std::vector<bool> nodesToKeepApart() const {
    // Forms are numbered as they come, so that ties fall the same way in every run.
    std::unordered_map<std::string_view, std::size_t> formOfSource;
    std::vector<std::size_t> formOf(graph_.size()), launchesSaved;
    for (const Step& step : plan_.steps) {
      if (groups_[step.node].nodes < 2) continue;
      formOf[step.node] = formOfSource.try_emplace(step.formula->source, formOfSource.size()).first->second;
      launchesSaved.resize(formOfSource.size());
      launchesSaved[formOf[step.node]] += groups_[step.node].nodes - 1;
    }
    if (launchesSaved.size() <= mostForms) return {};

    std::vector<bool> isUseful(launchesSaved.size()), apart(graph_.size());
    for (std::size_t count = 0; count < usefulForms; ++count) {
      const auto best = std::ranges::max_element(launchesSaved);
      isUseful[best - launchesSaved.begin()] = true;
      *best = 0;
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const NodeId head = states_[id].head;
      apart[id] = head != noNode && (head == id || !isUseful[formOf[head]]);
    }
    return apart;
  }

 private:
  ValueKind kindOf(NodeId id) const { return graph_[id].type.kind; }
  bool isImage(NodeId id) const { return isValued(kindOf(id)); }

  /// Reads no voxels, so each kernel computes it for itself.
  bool isGenerator(NodeId id) const {
    return isFormulaPart(graph_[id]) &&
           std::ranges::all_of(graph_[id].operands, isScalar, std::bind_front(&Fuser::kindOf, this));
  }

  void survey() {
    const std::vector<bool> live = liveNodes(graph_, plan_.outputs);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (const NodeId operand : graph_[id].operands) states_[operand].readers += live[id] ? 1 : 0;
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      FusionState& state = states_[id];
      state.leadsToNear = roleOf(graph_[id]) == Role::neighbourhood;
      state.leadsToVoxels = roleOf(graph_[id]) == Role::voxels;
      if (roleOf(graph_[id]) != Role::words) continue;
      for (const NodeId operand : graph_[id].operands) {
        state.leadsToNear |= states_[operand].readers == 1 && states_[operand].leadsToNear;
        state.leadsToVoxels |= states_[operand].readers == 1 && states_[operand].leadsToVoxels;
      }
    }
  }

  bool readsNegation(const Node& node) const {
    return enabled_ && node.op->takesNegation && graph_[node[0]].is(ops::maskNot);
  }

  std::vector<NodeId> buffersWith(const KernelGroup& group, NodeId id) const {
    std::vector<NodeId> buffers = group.buffers;
    std::erase(buffers, id);
    for (const NodeId operand : graph_[id].operands) {
      if (!holdsVoxels(kindOf(operand)) || isGenerator(operand)) continue;
      if (std::ranges::find(buffers, operand) == buffers.end()) buffers.push_back(operand);
    }
    return buffers;
  }

  bool mayJoin(NodeId id) const {
    const FusionState& state = states_[id];
    if (state.mustBeStored || !isFormulaPart(graph_[id])) return false;
    // Only a step's own arguments are checked as it runs.
    const Node& node = graph_[id];
    if (roleOf(node) == Role::neighbourhood && !node.op->admits(1, numberIn(graph_[node[1]].payload))) return false;
    // What does not change from turn to turn stays out of a loop's kernels.
    if (graph_[id].variables.size() != graph_[state.head].variables.size()) return false;
    const KernelGroup& group = groups_[state.head];
    // Logic that leads to what this kernel cannot hold does better at the head of a kernel that can.
    if (state.leadsToVoxels && group.nears > 0) return false;
    if (state.leadsToNear && (group.hasVoxels || state.underNear || group.nears == mostNears)) return false;
    if (group.nodes == mostNodes || (state.underNear && group.underNear == mostUnderNear)) return false;
    const std::vector<NodeId> buffers = buffersWith(group, id);
    const std::size_t images = std::ranges::count_if(buffers, std::bind_front(&Fuser::isImage, this));
    const std::size_t imagesThatFit = memoryLimit_ / Layout(plan_.gridOf(id)).imageBytes();
    return buffers.size() <= mostBuffers && images + 2 <= std::clamp<std::size_t>(imagesThatFit, 4, mostImages + 2);
  }

  /// Called after all of the node's readers.
  void place(NodeId id) {
    FusionState& state = states_[id];
    const Node& node = graph_[id];
    if (!state.mustBeStored && state.head == noNode) return;
    if (mayJoin(id)) {
      ++fused_;
    } else {
      state.head = id;
      state.underNear = false;
    }
    const bool readsFormula = enabled_ && (isFormulaPart(node) || roleOf(node) == Role::reduction);
    if (readsFormula) {
      KernelGroup& group = groups_[state.head];
      group.buffers = buffersWith(group, id);
      ++group.nodes;
      group.nears += roleOf(node) == Role::neighbourhood ? 1 : 0;
      group.underNear += state.underNear ? 1 : 0;
      group.hasVoxels |=
          roleOf(node) == Role::voxels || std::ranges::any_of(node.operands, std::bind_front(&Fuser::isImage, this));
    }
    for (const NodeId operand : node.operands) {
      if (readsFormula && isGenerator(operand)) {
        for (const NodeId number : graph_[operand].operands) states_[number].mustBeStored = true;
        continue;
      }
      FusionState& read = states_[readsNegation(node) && operand == node[0] ? graph_[operand][0] : operand];
      read.mustBeStored |= !readsFormula || (read.head != noNode && read.head != state.head);
      read.underNear |= state.underNear || roleOf(node) == Role::neighbourhood;
      read.head = state.head;
    }
  }

  Step stepFor(NodeId id) const {
    const Node& node = graph_[id];
    Step step{.node = id, .negated = readsNegation(node)};
    if (isFormulaPart(node) || roleOf(node) == Role::reduction) {
      const auto isInside = [&](NodeId part) { return states_[part].head == id || (enabled_ && isGenerator(part)); };
      NodeId image = noNode, mask = noNode;
      for (const NodeId part : isFormulaPart(node) ? std::span(&id, 1) : node.operands) {
        if (holdsVoxels(kindOf(part))) {
          (isImage(part) ? image : mask) = part;
        } else {
          step.inputs.push_back(part);
        }
      }
      step.formula = writeFormula(graph_, isInside, image, mask);
      step.inputs.insert(step.inputs.end(), step.formula->buffers.begin(), step.formula->buffers.end());
      step.inputs.insert(step.inputs.end(), step.formula->numbers.begin(), step.formula->numbers.end());
    } else {
      step.inputs.assign(node.operands.begin(), node.operands.end());
      if (step.negated) step.inputs[0] = graph_[node[0]][0];
    }
    std::ranges::sort(step.inputs);
    step.inputs.erase(std::unique(step.inputs.begin(), step.inputs.end()), step.inputs.end());
    return step;
  }

  Plan& plan_;
  const Graph& graph_;
  bool enabled_;
  std::uint64_t memoryLimit_;
  std::vector<FusionState> states_;
  std::vector<KernelGroup> groups_;
  std::size_t fused_ = 0;
};

}  // namespace

std::string passes::fuse(Plan& plan, const PlanContext& context) {
  Fuser fuser(plan, context);
  std::size_t fused = fuser.run();
  if (!context.optimize) return "off";
  const std::vector<bool> apart = fuser.nodesToKeepApart();
  if (!apart.empty()) fused = Fuser(plan, context).run(apart);
  return fmt::format("{} nodes joined the kernels that read them{}", fused,
                     apart.empty() ? "" : "; more would take too long to compile");
}

}  // namespace voxql
