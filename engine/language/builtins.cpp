#include "language/builtins.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/embedded.hpp"
#include "language/assembler.hpp"

namespace voxql {

EmbeddedFiles librarySources();

const Overload* Operator::match(std::span<const Type> arguments) const {
  const auto found = std::ranges::find_if(overloads, [&](const Overload* overload) {
    return std::ranges::equal(overload->parameters, arguments, {}, &Overload::Parameter::type);
  });
  return found == overloads.end() ? nullptr : *found;
}

const Builtins& Builtins::get() {
  static const Builtins builtins;
  return builtins;
}

Builtins::Builtins() {
  for (const Overload& overload : overloads()) {
    for (const std::string_view name : overload.names) {
      const auto [entry, isNew] = byName_.try_emplace(name, static_cast<std::uint32_t>(operators_.size()));
      if (isNew) operators_.push_back({name, overload.section->import, {}});
      operators_[entry->second].overloads.push_back(&overload);
    }
  }
}

std::optional<std::uint32_t> Builtins::find(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? std::nullopt : std::optional(found->second);
}

const Library& Library::get() {
  static const Library library;
  return library;
}

Library::Library() {
  Assembler assembler(script_);
  for (const EmbeddedFile& file : librarySources()) {
    const parser::Syntax syntax = parser::parse(file.text);
    for (const parser::Command& command : syntax.commands) assembler.add(command, {syntax, file.text, 0});
  }
  script_.firstOwn = static_cast<DefinitionId>(script_.definitions.size());

  for (const Overload& overload : overloads()) {
    const OperatorRow::Meaning& meaning = overload.row->meaning;
    const std::string_view name = meaning.definition.empty() ? overload.names.front() : meaning.definition;
    const auto found = std::ranges::find(script_.definitions, name, &Definition::name);
    // A row's call passes every argument, so its definition must use them all.
    if (!meaning.op &&
        (found == script_.definitions.end() || found->uses != std::vector<bool>(overload.parameters.size(), true))) {
      throw std::logic_error("no definition in specs/ fits the operator " + std::string(name));
    }
    definitions_.push_back(static_cast<DefinitionId>(found - script_.definitions.begin()));
  }
}

}  // namespace voxql
