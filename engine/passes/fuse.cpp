// Makes the steps. A voxel-by-voxel node joins the kernel of its readers when they are all in one; with rewrites off,
// every node is a step by itself.
#include <fmt/format.h>

#include <algorithm>

#include "ops/voxelwise/voxelwise.hpp"
#include "passes/passes.hpp"

namespace voxql {
namespace {

// Caps that keep a kernel's registers, arguments and compile time in bounds.
constexpr std::size_t mostNodes = 40;
constexpr std::size_t mostImages = 6;
constexpr std::size_t mostNears = 8;
// Each `near` inside another widens the rim that patches compute twice. That pays only where launches are dear.
constexpr std::uint32_t mostReachOnGpu = 3, mostReachOnCpu = 1;

bool isFormulaPart(const Node& node) {
  return roleOf(node) == Role::words || roleOf(node) == Role::voxels || roleOf(node) == Role::neighbourhood;
}

/// The kernel that a node heads. One works on words or on voxels, so it cannot hold both `near` and number images.
struct KernelGroup {
  std::size_t nodes = 0, nears = 0;
  bool hasVoxels = false;
  std::vector<NodeId> buffers;
};

struct FusionState {
  std::uint32_t readers = 0;
  /// Whether it is, or is plain logic that alone reads, a `near` or a comparison.
  bool leadsToNear = false, leadsToVoxels = false;
  bool mustBeStored = false;
  /// The most `near`s between it and its kernel's head.
  std::uint32_t depth = 0;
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
        mostReach_(context.cpuShape ? mostReachOnCpu : mostReachOnGpu),
        states_(graph_.size()),
        groups_(graph_.size()) {}

  std::size_t run() {
    survey();
    for (const NodeId output : plan_.outputs) states_[output].mustBeStored = true;
    for (NodeId id = graph_.size(); id-- > 0;) place(id);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (states_[id].head == id) plan_.steps.push_back(stepFor(id));
    }
    return fused_;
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
    if (state.leadsToNear && (group.hasVoxels || state.depth == mostReach_ || group.nears == mostNears)) return false;
    if (group.nodes == mostNodes) return false;
    const std::vector<NodeId> buffers = buffersWith(group, id);
    const std::size_t images = std::ranges::count_if(buffers, std::bind_front(&Fuser::isImage, this));
    const std::size_t imagesThatFit = memoryLimit_ / Layout(plan_.gridOf(id)).imageBytes();
    return buffers.size() <= Chain::mostBuffers &&
           images + 2 <= std::clamp<std::size_t>(imagesThatFit, 4, mostImages + 2);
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
      state.depth = 0;
    }
    const bool readsFormula = enabled_ && (isFormulaPart(node) || roleOf(node) == Role::reduction);
    if (readsFormula) {
      KernelGroup& group = groups_[state.head];
      group.buffers = buffersWith(group, id);
      ++group.nodes;
      group.nears += roleOf(node) == Role::neighbourhood ? 1 : 0;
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
      read.depth = std::max(read.depth, state.depth + (roleOf(node) == Role::neighbourhood ? 1 : 0));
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
  std::uint32_t mostReach_;
  std::vector<FusionState> states_;
  std::vector<KernelGroup> groups_;
  std::size_t fused_ = 0;
};

}  // namespace

std::string passes::fuse(Plan& plan, const PlanContext& context) {
  const std::size_t fused = Fuser(plan, context).run();
  return context.optimize ? fmt::format("{} nodes joined the kernels that read them", fused) : "off";
}

}  // namespace voxql
