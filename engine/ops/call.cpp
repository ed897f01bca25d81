#include "ops/call.hpp"

#include <algorithm>

namespace voxql {

static bool runsCompiled(const Call& call, const Chain& chain, const Kernel& kernel) {
  // A CPU takes each instruction over a whole patch of words, which leaves a compiler little to gain.
  if (chain.onWords && call.queue.capabilities().cpuShape) return false;
  // Chains that only read are few, and smaller than the general one.
  const auto computes = [](const ChainStep& step) { return step.code >= ChainStep::firstOperator; };
  if (!chain.onWords && std::ranges::none_of(chain.code, computes)) return true;
  const std::uint64_t work = chain.code.size() * call.layout.paddedVoxels() / (chain.onWords ? 4 : 1);
  // Compiled logic needs a work-item for each cell of a patch.
  return call.queue.isWorthCompiling(kernel, work) && (!chain.onWords || call.queue.fittedGroup(kernel) == 256);
}

void Call::launchWith(const BoundFormula& bound, Kernel kernel, std::size_t groups,
                      std::initializer_list<Argument> arguments) const {
  const Chain& chain = *bound.chain;
  std::vector<Argument> all(arguments);
  all.insert(all.end(), bound.buffers.begin(), bound.buffers.end());
  kernel.generated = chain.source;
  if (runsCompiled(*this, chain, kernel)) {
    for (const std::uint32_t slot : bound.slots) all.emplace_back(slot);
    return queue.launch(kernel, groups, all);
  }
  std::vector<ChainStep> code = chain.code;
  for (ChainStep& step : code) {
    if (!step.readsBuffer() && !bound.slots.empty()) step.place = bound.slots[step.place];
  }
  const Buffer instructions = queue.constant(std::as_bytes(std::span(code)));
  all.resize(arguments.size() + 1 + Chain::mostBuffers, Buffer());
  all.emplace_back(instructions);
  all.emplace_back(static_cast<std::uint32_t>(code.size()));
  kernel.generated = generalSourceFor(chain);
  queue.launch(kernel, groups, all);
}

std::vector<std::uint32_t> readWords(Queue& queue, const Buffer& buffer, std::size_t count) {
  std::vector<std::uint32_t> words(count);
  queue.read(buffer, std::as_writable_bytes(std::span(words)), 0);
  return words;
}

Buffer newFilled(Queue& queue, std::size_t words, std::uint32_t value) {
  Buffer buffer = queue.allocate(4 * words);
  queue.launch(numberKernel("fill_words"), queue.groupsFor(words), {buffer, static_cast<std::uint32_t>(words), value});
  return buffer;
}

std::uint64_t scratchBudget(const Queue& queue, std::uint64_t parts, std::uint64_t held) {
  constexpr std::uint64_t smallBuffers = 64 << 10;
  const std::uint64_t limit = queue.memoryLimit();
  return std::min(
      {limit / parts, limit - std::min(limit, held + smallBuffers), queue.capabilities().largestBuffer / 2});
}

}  // namespace voxql
