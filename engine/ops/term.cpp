#include "ops/term.hpp"

#include <cstring>

#include "ops/leaves.hpp"

namespace voxql {

std::uint64_t bitsOf(const Payload& payload) {
  std::uint64_t bits = 0;
  if (payload.index() > 0) std::visit([&bits](const auto& held) { std::memcpy(&bits, &held, sizeof(held)); }, payload);
  return bits;
}

std::optional<double> numberIn(const Payload& payload) {
  if (const bool* const truth = std::get_if<bool>(&payload)) return *truth ? 1 : 0;
  return std::holds_alternative<double>(payload) ? std::optional(std::get<double>(payload)) : std::nullopt;
}

std::vector<Term> Term::operands() const {
  std::vector<Term> terms;
  for (const NodeId operand : node().operands) terms.push_back({graph, operand});
  return terms;
}

Term Term::literal(const Payload& payload) const { return {graph, graph->add(ops::literal, {}, payload)}; }

}  // namespace voxql
