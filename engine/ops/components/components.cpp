#include <fmt/format.h>

#include "core/limits.hpp"
#include "ops/morphology/near.hpp"
#include "ops/regions/labels.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

/// See kernels/components/runs.cl.
constexpr std::uint32_t runsInWord = 16;

/// A pass may have shared the labelling of a mask operand, as the operand after its n.
bool isLabelled(const Call& call, std::size_t operand) { return call.operands.size() > operand + 2; }

/// Labelling can mark the components that meet `target` on its way; see kernels/components/through.cl.
Buffer labelsOf(const Call& call, std::size_t operand, const Buffer& target = {}, const Buffer& reached = {}) {
  if (isLabelled(call, operand)) return call[operand + 2].buffer;
  const Buffer& mask = call[operand].buffer;
  const auto n = static_cast<std::uint32_t>(call[operand + 1].value);
  Buffer labels = call.queue.allocate((runsInWord + 1) * call.layout.maskBytes());
  const Kernel start{"components/label", "start_labels"};
  call.launchOver(start, call.layout.words, {call.layout, mask, labels, reached});
  call.launchOver(start.named("merge_labels"), call.layout.words, {call.layout, mask, n, labels});
  call.launchOver(start.named("flatten_labels"), call.layout.words, {call.layout, mask, labels, target, reached});
  return labels;
}

Buffer rootsBeforeEachWord(const Call& call, const Buffer& labels) {
  return prefixSums(call, labels, call.layout.words, Summed::setBits, runsInWord * call.layout.words);
}

Buffer sizesOf(const Call& call, const Buffer& labels) {
  Buffer sizes = call.queue.allocate(labels.bytes());
  call.launchOver({"components/component_sizes", "start_sizes"}, call.layout.words, {call.layout, labels, sizes});
  call.queue.launch({"components/component_sizes", "add_sizes"}, call.queue.fewGroupsFor(call.layout.words),
                    {call.layout, call[0].buffer, labels, sizes});
  return sizes;
}

Field paintComponents(const Call& call, const Buffer& labels, const Buffer& table, bool holdsSizes) {
  const Buffer out = call.newImage();
  call.launchOver({"components/paint_components", "paint_components", voxelDefine(call.result.storage)},
                  call.layout.octets(), {call.layout, call[0].buffer, labels, table, std::uint32_t{holdsSizes}, out});
  return {out, call.result.storage};
}

void requireExactLabels(const Call& call, const Buffer& rootsBefore) {
  const auto halved = [&call](std::size_t axis) { return (call.grid.size[axis] + 1) / 2; };
  // Only a grid with room for that many components has to wait for the count.
  if (halved(0) * (call[1].value == allNeighbours ? halved(1) * halved(2) : call.layout.rows()) <= limits::label)
    return;
  std::uint32_t count = 0;
  call.queue.read(rootsBefore, std::as_writable_bytes(std::span(&count, 1)), call.layout.maskBytes());
  if (count > limits::label) {
    call.op.refuse(0, fmt::format("has {} components, past the limit of {} labels that a number image holds exactly",
                                  count, limits::label));
  }
}

const Operator label{
    .names = "label",
    .signature = "(a: mask, n: number) -> labelling",
    .topic = Topic::internal,
    .help = "The component of each run of voxels.",
    .rules = {{"n", mustBe::connectivity}},
    .isOnlyForSharing = true,
    .lower = [](const Call& call) { return Field{labelsOf(call, 0)}; },
};

/// Gives an operator the labelling of its last two operands as one more.
Term withLabelling(Term term) {
  std::vector<Term> operands = term.operands();
  operands.push_back(label(operands.rbegin()[1], operands.back()));
  return (*term.node().op)(operands);
}

Term simplifyThrough(Term term) {
  if (!hasSoundConnectivity(term)) return term;
  const Term target = term[0], via = term[1];
  if (target == via || filling(target) == 1 || filling(via) == 0) return via;
  return filling(target) == 0 ? target : term;
}

}  // namespace

const Operator through{
    .names = "through",
    .signature = "(target: mask, via: mask, n: number) -> mask",
    .topic = Topic::adjacency,
    .help = "The same, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .simplify = simplifyThrough,
    .share = withLabelling,
    .locality = {.within = {1}},
    .lower = [](const Call& call) -> Field {
      const Buffer &target = call[0].buffer, &via = call[1].buffer;
      const Buffer reached = isLabelled(call, 1) ? newFilled(call.queue, call.layout.words) : call.newMask();
      const Buffer labels = labelsOf(call, 1, target, reached);
      const Buffer out = call.newMask();
      const Kernel mark{"components/through", "mark_reached"};
      if (isLabelled(call, 1)) call.launchOver(mark, call.layout.words, {call.layout, target, via, labels, reached});
      call.launchOver(mark.named("keep_reached"), call.layout.words, {call.layout, via, labels, reached, out});
      return {out};
    },
};

const Operator lcc{
    .names = "lcc",
    .signature = "(a: mask, n: number) -> image",
    .topic = Topic::adjacency,
    .help = "The same, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .share = withLabelling,
    .locality = {.within = {0}},
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      const Buffer rootsBefore = rootsBeforeEachWord(call, labels);
      requireExactLabels(call, rootsBefore);
      return paintComponents(call, labels, rootsBefore, false);
    },
};

const Operator labelsOfMask{
    .names = "labels",
    .signature = "(a: mask, n: number) -> labels",
    .topic = Topic::labels,
    .help = "Its components by n, numbered as by lcc.",
    .rules = {{"n", mustBe::connectivity}},
    .share = withLabelling,
    .locality = {.within = {0}},
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      return paintComponents(call, labels, rootsBeforeEachWord(call, labels), false);
    },
};

const Operator components{
    .names = "components",
    .signature = "(a: mask, n: number) -> number",
    .topic = Topic::adjacency,
    .help = "The same, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .share = withLabelling,
    .locality = {.within = {0}},
    .lower = [](const Call& call) -> Field {
      const Buffer rootsBefore = rootsBeforeEachWord(call, labelsOf(call, 0));
      call.queue.launch(numberKernel("count_to_number"), 1,
                        {rootsBefore, call.layout.words, call.numbers, call.resultSlot});
      return {};
    },
};

const Operator maxvol{
    .names = "maxvol",
    .signature = "(a: mask, n: number) -> mask",
    .topic = Topic::adjacency,
    .help = "The same, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .simplify = [](Term term) { return term[0].is(fillMask) && hasSoundConnectivity(term) ? term[0] : term; },
    .share = withLabelling,
    .locality = {.within = {0}},
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      const Buffer sizes = sizesOf(call, labels);
      const Buffer out = call.newMask();
      call.launchOver({"components/component_sizes", "keep_largest"}, call.layout.words,
                      {call.layout, call[0].buffer, labels, sizes, out});
      return {out};
    },
};

const Operator componentVolume{
    .names = "componentVolume",
    .signature = "(a: mask, n: number) -> image",
    .topic = Topic::adjacency,
    .help = "The same, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .share = withLabelling,
    .locality = {.within = {0}},
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      return paintComponents(call, labels, sizesOf(call, labels), true);
    },
};

const Operator throughByAll{
    .names = "through",
    .signature = "(target: mask, via: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "The components of via that hold a voxel of target.",
    .lower = expansion(withAllNeighbours<through>),
};

const Operator lccByAll{
    .names = "lcc",
    .signature = "(a: mask) -> image",
    .topic = Topic::adjacency,
    .help = "Component labels from 1, in raster order of first voxels; 0 outside a.",
    .lower = expansion(withAllNeighbours<lcc>),
};

const Operator labelsOfMaskByAll{
    .names = "labels",
    .signature = "(a: mask) -> labels",
    .topic = Topic::labels,
    .help = "Its components, numbered as by lcc.",
    .lower = expansion(withAllNeighbours<labelsOfMask>),
};

const Operator componentsByAll{
    .names = "components",
    .signature = "(a: mask) -> number",
    .topic = Topic::adjacency,
    .help = "The number of components.",
    .lower = expansion(withAllNeighbours<components>),
};

const Operator maxvolByAll{
    .names = "maxvol",
    .signature = "(a: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "The largest component, or all that tie for it.",
    .lower = expansion(withAllNeighbours<maxvol>),
};

const Operator componentVolumeByAll{
    .names = "componentVolume",
    .signature = "(a: mask) -> image",
    .topic = Topic::adjacency,
    .help = "The number of voxels in each voxel's component; 0 outside a.",
    .lower = expansion(withAllNeighbours<componentVolume>),
};

}  // namespace voxql::ops