#include <fmt/core.h>

#include "core/limits.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

/// See kernels/components/runs.cl.
constexpr std::uint32_t runsInWord = 16;

Buffer labelMask(const Call& call, const Buffer& mask) {
  Buffer labels = call.queue.allocate((runsInWord + 1) * call.layout.maskBytes());
  for (const char* kernel : {"start_labels", "merge_labels", "flatten_labels"}) {
    call.launchOver({"components/label", kernel}, call.layout.words, {call.layout, mask, labels});
  }
  return labels;
}

/// The labelling of a mask operand: the next operand where a pass has shared one, else a new one.
Buffer labelsOf(const Call& call, std::size_t operand) {
  return call.operands.size() > operand + 1 ? call[operand + 1].buffer : labelMask(call, call[operand].buffer);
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
  if (halved(0) * halved(1) * halved(2) <= limits::label) return;
  std::uint32_t count = 0;
  call.queue.read(rootsBefore, std::as_writable_bytes(std::span(&count, 1)), call.layout.maskBytes());
  if (count > limits::label) {
    call.op.refuse(0, fmt::format("has {} components, past the limit of {} labels that a number image holds exactly",
                                  count, limits::label));
  }
}

const Operator label{
    .names = "label",
    .signature = "(a: mask) -> labelling",
    .topic = Topic::internal,
    .help = "The component of each run of voxels.",
    .lower = [](const Call& call) { return Field{labelMask(call, call[0].buffer)}; },
};

/// Gives an operator the labelling of its last operand as one more.
Term withLabelling(Term term) {
  std::vector<Term> operands = term.operands();
  operands.push_back(label(operands.back()));
  return (*term.node().op)(operands);
}

Term simplifyThrough(Term term) {
  const Term target = term[0], via = term[1];
  if (target == via || filling(target) == 1 || filling(via) == 0) return via;
  return filling(target) == 0 ? target : term;
}

}  // namespace

const Operator through{
    .names = "through",
    .signature = "(target: mask, via: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "The components of via that hold a voxel of target.",
    .simplify = simplifyThrough,
    .share = withLabelling,
    .lower = [](const Call& call) -> Field {
      const Buffer &target = call[0].buffer, &via = call[1].buffer;
      const Buffer labels = labelsOf(call, 1);
      const Buffer reached = newFilled(call.queue, std::size_t{call.layout.words} * runsInWord / 4);
      const Buffer out = call.newMask();
      const Kernel mark{"components/through", "mark_reached"};
      call.launchOver(mark, call.layout.words, {call.layout, target, via, labels, reached});
      call.launchOver(mark.named("keep_reached"), call.layout.words, {call.layout, via, labels, reached, out});
      return {out};
    },
};

const Operator lcc{
    .names = "lcc",
    .signature = "(a: mask) -> image",
    .topic = Topic::adjacency,
    .help = "Component labels from 1, in raster order of first voxels; 0 outside a.",
    .share = withLabelling,
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      const Buffer rootsBefore = rootsBeforeEachWord(call, labels);
      requireExactLabels(call, rootsBefore);
      return paintComponents(call, labels, rootsBefore, false);
    },
};

const Operator labelsOfMask{
    .names = "labels",
    .signature = "(a: mask) -> labels",
    .topic = Topic::labels,
    .help = "Its components, numbered as by lcc.",
    .share = withLabelling,
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      return paintComponents(call, labels, rootsBeforeEachWord(call, labels), false);
    },
};

const Operator components{
    .names = "components",
    .signature = "(a: mask) -> number",
    .topic = Topic::adjacency,
    .help = "The number of components.",
    .share = withLabelling,
    .lower = [](const Call& call) -> Field {
      const Buffer rootsBefore = rootsBeforeEachWord(call, labelsOf(call, 0));
      call.queue.launch(numberKernel("count_to_number"), 1,
                        {rootsBefore, call.layout.words, call.numbers, call.resultSlot});
      return {};
    },
};

const Operator maxvol{
    .names = "maxvol",
    .signature = "(a: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "The largest component, or all that tie for it.",
    .simplify = [](Term term) { return term[0].is(fillMask) ? term[0] : term; },
    .share = withLabelling,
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
    .signature = "(a: mask) -> image",
    .topic = Topic::adjacency,
    .help = "The number of voxels in each voxel's component; 0 outside a.",
    .share = withLabelling,
    .lower = [](const Call& call) -> Field {
      const Buffer labels = labelsOf(call, 0);
      return paintComponents(call, labels, sizesOf(call, labels), true);
    },
};

}  // namespace voxql::ops