#include "ops/call.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace voxql {

void Call::launchWith(const BoundFormula& chain, Kernel kernel, std::size_t groups,
                      std::initializer_list<Argument> arguments) const {
  std::vector<Argument> all(arguments);
  all.insert(all.end(), chain.arguments.begin(), chain.arguments.end());
  kernel.generated = chain.source;
  queue.launch(kernel, groups, all);
}

BoundFormula Call::plainFormula(const Field& image, const Buffer& mask) const {
  const auto sourceFor = [](Storage storage) {
    return fmt::format("#define PLAIN_VOXEL {}\n#include \"lib/plain_formula.cl\"\n", openClName(storage));
  };
  using enum Storage;
  static const std::array sources{sourceFor(uint8), sourceFor(int16), sourceFor(uint16), sourceFor(float32)};
  return {sources.at(static_cast<std::size_t>(image.storage)), false, {image.buffer, mask}};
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
  return std::min(limit / parts, limit - std::min(limit, held + smallBuffers));
}

}  // namespace voxql
