#include <fmt/core.h>

#include "core/limits.hpp"
#include "ops/operator.hpp"
#include "ops/statistics/reductions.hpp"

namespace voxql {
namespace {

/// See kernels/components/runs.cl.
constexpr std::uint32_t runsInWord = 16;

Buffer labelMask(const Call& call, const Buffer& mask) {
  Buffer labels = call.queue.allocate((runsInWord + 1) * call.layout.maskBytes());
  for (const char* kernel : {"start_labels", "merge_labels", "flatten_labels"}) {
    call.launchOver({"label", kernel}, call.layout.words, {call.layout, mask, labels});
  }
  return labels;
}

/// The labelling of a mask operand: the next operand where a pass has shared one, else a new one.
Buffer labelsOf(const Call& call, std::size_t operand) {
  return call.node.arity > operand + 1 ? call[operand + 1].buffer : labelMask(call, call[operand].buffer);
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
  call.launchOver({"components/paint_components", "paint_components"}, call.layout.octets(),
                  {call.layout, call[0].buffer, labels, table, std::uint32_t{holdsSizes}, out});
  return {out};
}

void requireExactLabels(const Call& call, const Buffer& rootsBefore) {
  const auto halved = [&call](std::size_t axis) { return (call.grid.size[axis] + 1) / 2; };
  // Only a grid with room for that many components has to wait for the count.
  if (halved(0) * halved(1) * halved(2) <= limits::label) return;
  std::uint32_t count = 0;
  call.queue.read(rootsBefore, std::as_writable_bytes(std::span(&count, 1)), call.layout.maskBytes());
  if (count > limits::label) {
    call.refuse(0, fmt::format("has {} components, past the limit of {} labels that a number image holds exactly",
                               count, limits::label));
  }
}

}  // namespace

namespace lower {

Field label(const Call& call) { return {labelMask(call, call[0].buffer)}; }

Field through(const Call& call) {
  const Buffer &target = call[0].buffer, &via = call[1].buffer;
  const Buffer labels = labelsOf(call, 1);
  const Buffer reached = call.newFilled(std::size_t{call.layout.words} * runsInWord / 4);
  const Buffer out = call.newMask();
  call.launchOver({"components/through", "mark_reached"}, call.layout.words, {call.layout, target, via, labels, reached});
  call.launchOver({"components/through", "keep_reached"}, call.layout.words, {call.layout, via, labels, reached, out});
  return {out};
}

Field lcc(const Call& call) {
  const Buffer labels = labelsOf(call, 0);
  const Buffer rootsBefore = rootsBeforeEachWord(call, labels);
  requireExactLabels(call, rootsBefore);
  return paintComponents(call, labels, rootsBefore, false);
}

Field components(const Call& call) {
  const Buffer rootsBefore = rootsBeforeEachWord(call, labelsOf(call, 0));
  call.queue.launch({"lib/numbers", "count_to_number"}, 1,
                     {rootsBefore, call.layout.words, call.numbers, call.resultSlot});
  return {};
}

Field maxvol(const Call& call) {
  const Buffer labels = labelsOf(call, 0);
  const Buffer sizes = sizesOf(call, labels);
  const Buffer out = call.newMask();
  call.launchOver({"components/component_sizes", "keep_largest"}, call.layout.words,
                  {call.layout, call[0].buffer, labels, sizes, out});
  return {out};
}

Field componentVolume(const Call& call) {
  const Buffer labels = labelsOf(call, 0);
  return paintComponents(call, labels, sizesOf(call, labels), true);
}

}  // namespace lower
}  // namespace voxql
