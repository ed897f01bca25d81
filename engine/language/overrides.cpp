#include "language/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "language/diagnosis.hpp"
#include "parser/excerpt.hpp"

namespace voxql {
namespace {

bool isLiteralLet(const Definition& definition, const Script& script) {
  return !definition.name.empty() && definition.parameters.empty() && definition.end - definition.begin == 1 &&
         script.code[definition.begin].isLiteral();
}

std::string_view withoutSpaces(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::optional<double> overrideNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = failure == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> overrideBool(std::string_view text) {
  // The other spellings are Python's and a spreadsheet's.
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  return std::nullopt;
}

NodeId overrideNode(const std::string& name, const std::string& text, const Instruction& literal, Program& program,
                    StringPool& strings) {
  if (literal.kind == Instruction::Kind::string) return strings.node(text, literal.origin);
  const bool isNumber = literal.kind == Instruction::Kind::number;
  const std::optional<double> value = (isNumber ? overrideNumber : overrideBool)(withoutSpaces(text));
  if (!value) {
    throw program.errorAt(literal.origin, fmt::format("the parameter {} needs {}, but was given {}", name,
                                                      isNumber ? "a number" : "true or false", parser::inQuotes(text)));
  }
  return program.graph.add({Op::literal, isNumber ? Type::number : Type::boolean, noOperands, literal.origin, *value});
}

Error notOverridable(const std::string& name, const Script& script, const Program& program) {
  std::vector<std::string_view> literals;
  const Definition* named = nullptr;
  for (const Definition& definition : std::span(script.definitions).subspan(script.firstOwn)) {
    if (isLiteralLet(definition, script)) literals.emplace_back(definition.name);
    if (!name.empty() && definition.name == name) named = &definition;
  }
  const std::string advice =
      literals.empty() ? "; the specification has no `let name = <literal>`" : suggestNearest(name, literals);
  if (named == nullptr)
    return Error(fmt::format("cannot override the unknown name {}{}", parser::inQuotes(name), advice));
  return program.errorAt(named->origin, fmt::format("cannot override {}, which is not defined as a literal{}",
                                                    parser::inQuotes(name), advice));
}

}  // namespace

void applyOverrides(const TextMap& lets, const Script& script, Program& program, StringPool& strings,
                    Expander& expander) {
  for (const auto& [name, text] : lets) {
    bool found = false;
    for (DefinitionId id = script.firstOwn; id < script.definitions.size(); ++id) {
      const Definition& definition = script.definitions[id];
      if (definition.name != name || !isLiteralLet(definition, script)) continue;
      expander.assign(id, overrideNode(name, text, script.code[definition.begin], program, strings));
      found = true;
    }
    if (!found) throw notOverridable(name, script, program);
  }
}

}  // namespace voxql
