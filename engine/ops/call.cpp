#include "ops/call.hpp"

#include <algorithm>

#include "ops/arguments.hpp"
#include "passes/formula.hpp"

namespace voxql {

Buffer Call::newFilled(std::size_t words, std::uint32_t value) const {
  Buffer buffer = device.allocate(4 * words);
  launchOver({"lib/numbers", "fill_words"}, words, {buffer, static_cast<std::uint32_t>(words), value});
  return buffer;
}

void Call::launchWith(const BoundFormula& chain, Kernel kernel, std::size_t groups,
                      std::initializer_list<Argument> arguments) const {
  std::vector<Argument> all(arguments);
  all.insert(all.end(), chain.arguments.begin(), chain.arguments.end());
  kernel.generated = chain.source;
  device.launch(kernel, groups, all);
}

BoundFormula Call::plainFormula(const Field& image, const Buffer& mask) const {
  return {plainFormulaSource(image.storage), false, {numbers, image.buffer, mask}};
}

void Call::refuse(std::size_t operand, const std::string& complaint) const {
  refuseArgument(node.op, operand, complaint);
}

std::uint64_t scratchBudget(const Device& device, std::uint64_t parts, std::uint64_t held) {
  constexpr std::uint64_t smallBuffers = 64 << 10;
  const std::uint64_t limit = device.memoryLimit();
  return std::min(limit / parts, limit - std::min(limit, held + smallBuffers));
}

}  // namespace voxql
