#include "ops/operator.hpp"

#include <fmt/format.h>

namespace voxql {
namespace {

std::vector<const Operator*>& enlisted() {
  static std::vector<const Operator*> operators;
  return operators;
}

}  // namespace

Enlistment::Enlistment(const Operator* declared) {
  for (const ArgumentRule& rule : declared->rules) {
    assertThat(std::ranges::count(declared->signature.parameters(), rule.parameter, &Signature::Parameter::name) == 1,
               "a rule names a parameter");
  }
  enlisted().push_back(declared);
}

std::span<const Operator* const> catalogue() {
  static const std::vector<const Operator*> sorted = [] {
    std::vector<const Operator*> all = enlisted();
    std::ranges::sort(all, {}, [](const Operator* op) { return std::pair(op->names.value, op->help.value); });
    return all;
  }();
  return sorted;
}

const ArgumentRule* Operator::ruleFor(std::size_t operand) const {
  if (operand >= signature.parameters().size()) return nullptr;
  const auto found = std::ranges::find(rules, signature.parameters()[operand].name, &ArgumentRule::parameter);
  return found == rules.end() ? nullptr : &*found;
}

std::string Operator::faultOf(std::size_t operand, double value) const {
  const ArgumentRule* const rule = ruleFor(operand);
  if (rule == nullptr) return "";
  if (!rule->demand.holds(value)) return fmt::format("must be {}, but is {}", rule->demand.text, value);
  const bool isTooLarge = rule->limit > 0 && value > static_cast<double>(rule->limit);
  return isTooLarge ? fmt::format("is {}, which is past the limit of {}", value, rule->limit) : "";
}

void Operator::check(std::size_t operand, double value) const {
  const std::string fault = faultOf(operand, value);
  if (fault.empty()) return;
  throw ArgumentError(fmt::format("the argument `{}` {}", signature.parameters()[operand].name, fault));
}

void Operator::refuse(std::size_t operand, const std::string& complaint) const {
  throw ArgumentError(fmt::format("{}: the argument `{}` {}", name(), signature.parameters()[operand].name, complaint),
                      true);
}

Term Operator::operator()(const std::vector<Term>& operands) const {
  std::vector<NodeId> ids(operands.size());
  std::ranges::transform(operands, ids.begin(), &Term::id);
  return {operands.at(0).graph, operands[0].graph->add(*this, ids, {})};
}

}  // namespace voxql
