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
  if (const StringId* const text = std::get_if<StringId>(&payload)) return static_cast<std::uint32_t>(*text);
  return std::holds_alternative<double>(payload) ? std::optional(std::get<double>(payload)) : std::nullopt;
}

Payload scalarPayload(ValueKind kind, double value) {
  if (kind == ValueKind::string) return static_cast<StringId>(static_cast<std::uint32_t>(value));
  return kind == ValueKind::boolean ? Payload(value != 0) : Payload(value);
}

std::optional<InputId> inputIn(const Payload& payload) {
  if (const auto* const part = std::get_if<InputChannel>(&payload)) return part->input;
  return std::holds_alternative<InputId>(payload) ? std::optional(std::get<InputId>(payload)) : std::nullopt;
}

std::vector<Term> Term::operands() const {
  std::vector<Term> terms;
  for (const NodeId operand : node().operands) terms.push_back({graph, operand});
  return terms;
}

Term Term::literal(const Payload& payload) const { return make(ops::literal, payload); }

}  // namespace voxql
