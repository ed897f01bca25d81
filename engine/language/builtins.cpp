#include "language/builtins.hpp"

#include <algorithm>

#include "core/embedded.hpp"
#include "core/text.hpp"
#include "language/assembler.hpp"
#include "language/lists.hpp"

namespace voxql {

EmbeddedFiles librarySources();

static std::vector<std::string> namesIn(std::string_view text) {
  const std::vector<std::string_view> words = wordsOf(text);
  return {words.begin(), words.end()};
}

const Overload* Builtin::match(std::span<const ValueKind> arguments) const {
  const auto found = std::ranges::find_if(overloads, [&](auto* one) { return one->signature.accepts(arguments); });
  return found == overloads.end() ? nullptr : *found;
}

const Builtins& Builtins::get() {
  static const Builtins builtins;
  return builtins;
}

Builtins::Builtins() {
  for (const Operator* op : catalogue()) {
    if (op->topic.value != Topic::internal) addPrimitive(*op);
  }
  for (const ListForm& form : listForms()) {
    const TopicText* const topic = std::ranges::find(topicTexts, form.topic, &TopicText::topic);
    add({.names = namesIn(form.name), .signature = form.signature, .topic = topic, .help = form.help, .form = &form});
  }
  for (const EmbeddedFile& file : librarySources()) addDerived(file.text);
}

void Builtins::add(Overload overload) {
  assertThat(overload.topic != std::end(topicTexts), "an operator has a topic of the reference");
  const Overload& kept = overloads_.emplace_back(std::move(overload));
  for (const std::string& name : kept.names) {
    const auto [entry, isNew] = byName_.try_emplace(name, static_cast<std::uint32_t>(operators_.size()));
    if (isNew) operators_.push_back({name, kept.topic->import, {}});
    operators_[entry->second].overloads.push_back(&kept);
  }
}

void Builtins::addPrimitive(const Operator& op) {
  const TopicText* const topic = std::ranges::find(topicTexts, op.topic.value, &TopicText::topic);
  add({namesIn(op.names.value), op.signature, topic, op.help.value, &op});
  if (op.dotted.empty()) return;
  using enum ValueKind;
  for (const std::array kinds : {std::array{image, number}, {number, image}, {number, number}}) {
    const std::string name = (kinds[0] == number ? "." : "") + std::string(op.dotted) + (kinds[1] == number ? "." : "");
    add({{name}, op.signature.narrowed(kinds), topic, op.help.value, &op, {}, true});
  }
}

/// specs/stdlib.imgql describes these comments.
void Builtins::addDerived(std::string_view source) {
  const TopicText* topic = std::end(topicTexts);
  while (!source.empty()) {
    const std::string_view line = takeLine(source);
    if (line.starts_with("//# ")) topic = std::ranges::find(topicTexts, line.substr(4), &TopicText::title);
    if (!line.starts_with("/// ")) continue;
    const std::size_t namesEnd = line.find(" (");
    const std::string_view help = takeLine(source).substr(4), definition = wordsOf(takeLine(source), " (").at(1);
    add({namesIn(line.substr(3, namesEnd - 3)), Signature(line.substr(namesEnd)), topic, help, nullptr, definition});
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
  assembler.importBuiltin(libraryImport);
  for (const EmbeddedFile& file : librarySources()) {
    const parser::Syntax syntax = parser::parse(file.text);
    for (const parser::Command& command : syntax.commands) assembler.add(command, {syntax, file.text, 0});
  }
  script_.firstOwn = static_cast<DefinitionId>(script_.definitions.size());

  for (const Overload& overload : Builtins::get().overloads()) {
    if (overload.definition.empty()) continue;
    const auto found = std::ranges::find(script_.definitions, overload.definition, &Definition::name);
    // A call of an operator passes every argument.
    assertThat(found->uses == std::vector<bool>(overload.signature.parameters().size(), true),
               "a derived operator uses each of its parameters");
    definitions_[&overload] = static_cast<DefinitionId>(found - script_.definitions.begin());
  }
}

}  // namespace voxql