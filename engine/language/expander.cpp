#include "language/expander.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "language/builtins.hpp"
#include "language/diagnosis.hpp"
#include "language/settings.hpp"
#include "parser/excerpt.hpp"

namespace voxql {

NodeId StringPool::node(const std::string& text, Origin origin) {
  const auto [entry, isNew] = indices_.try_emplace(text, static_cast<StringId>(program_.strings.size()));
  if (isNew) {
    bytes_ += text.size();
    if (bytes_ > limits::specificationBytes) {
      throw program_.errorAt(origin,
                             fmt::format("the strings are past the limit of {} bytes", limits::specificationBytes));
    }
    program_.strings.push_back(text);
  }
  return program_.graph.add(literalNode(entry->second, origin));
}

Expander::Expander(const Script& script, const TextMap& settings, Program& program, StringPool& strings)
    : script_(script),
      settings_(settings),
      program_(program),
      strings_(strings),
      stringNodes_(script.strings.size(), noNode) {}

NodeId Expander::expand(DefinitionId definition) {
  frames_.clear();
  values_.clear();
  locals_.clear();
  call(definition, 0);
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    if (frame.next == frame.end) {
      memo_.result(frame.entry) = values_.back();
      replaceArguments(frame.base, values_.back());
      frames_.pop_back();
      continue;
    }
    const Instruction& instruction = script_.code[frame.next++];
    if (frame.definition >= script_.firstOwn) builder_.origin = instruction.origin;
    try {
      builder_.countStep();
      execute(instruction);
    } catch (const NodeError& error) {
      fail(error.cause, precedenceNote(builder_.origin, program_));
    }
  }
  return values_.back();
}

bool Expander::isExhausted() const { return builder_.isExhausted(); }

void Expander::execute(const Instruction& instruction) {
  using enum Opcode;
  switch (instruction.kind) {
    case number: return values_.push_back(builder_.literal(script_.numbers[instruction.index]));
    case boolean: return values_.push_back(builder_.literal(instruction.index != 0));
    case string: return values_.push_back(stringNode(instruction.index));
    case parameter: return values_.push_back(values_[frames_.back().base + instruction.index]);
    case macro: return call(instruction.index, instruction.count);
    case builtin: return callBuiltin(instruction);
    case local: return values_.push_back(locals_.rbegin()[instruction.index]);
    case bind: locals_.push_back(values_.back()); return values_.pop_back();
    case unbind: return locals_.pop_back();
    case beginLoop:
      values_.push_back(builder_.newIndex());
      return locals_.push_back(builder_.itemAt(values_.rbegin()[1], values_.back()));
    default: break;
  }
  if (instruction.isFaulty()) fail(describeFaultyCall(instruction, frames_.back().definition, script_, program_));
  build(instruction);
}

void Expander::build(const Instruction& instruction) {
  using enum Opcode;
  const Opcode kind = instruction.kind;
  const bool endsLoop = kind == endLoop || kind == endFilter;
  if (endsLoop) locals_.pop_back();
  const std::span<const NodeId> parts = std::span(values_).last(endsLoop ? 3 : instruction.count);
  replaceArguments(values_.size() - parts.size(), kind == endLoop     ? builder_.mapped(parts[0], parts[1], parts[2])
                                                  : kind == endFilter ? builder_.filtered(parts[0], parts[1], parts[2])
                                                  : kind == list      ? builder_.listOf(parts)
                                                  : kind == row       ? builder_.rowOf(parts)
                                                                      : builder_.item(parts[0], parts[1]));
}

void Expander::call(DefinitionId definition, std::uint32_t count) {
  const auto base = static_cast<std::uint32_t>(values_.size() - count);
  const CallMemo::Slot entry = memo_.enter(definition, std::span(values_).subspan(base));
  if (memo_.result(entry) != noNode) return replaceArguments(base, memo_.result(entry));
  frames_.push_back(
      {definition, script_.definitions[definition].begin, script_.definitions[definition].end, base, entry});
}

void Expander::callBuiltin(const Instruction& instruction) {
  const Builtin& called = Builtins::get().operators()[instruction.index];
  const std::span<NodeId> arguments = std::span(values_).last(instruction.count);
  kinds_.clear();
  for (const NodeId argument : arguments) kinds_.push_back(program_.graph[argument].type.kind);

  const Overload* overload = called.match(kinds_);
  if (overload == nullptr) {
    std::vector<ValueKind> served = kinds_;
    std::ranges::replace(served, ValueKind::labels, ValueKind::image);
    overload = called.match(served);
    if (overload == nullptr) {
      fail(describeMismatch(called, kinds_), mismatchNotes(called, kinds_) + precedenceNote(builder_.origin, program_));
    }
    for (NodeId& argument : arguments) argument = builder_.asImage(argument);
  }
  if (!overload->definition.empty()) return call(Library::get().definitionOf(*overload), instruction.count);
  replaceArguments(values_.size() - arguments.size(), overload->form != nullptr
                                                          ? overload->form->build(builder_, arguments)
                                                          : builder_.call(*overload->primitive, arguments));
}

void Expander::replaceArguments(std::size_t base, NodeId result) {
  values_.resize(base);
  values_.push_back(result);
}

NodeId Expander::stringNode(std::uint32_t index) {
  NodeId& node = stringNodes_[index];
  if (node == noNode) node = strings_.node(fillSettings(script_.strings[index], settings_), builder_.origin);
  return node;
}

void Expander::fail(const std::string& cause, const std::string& notes) const {
  constexpr std::size_t shownAtEachEnd = 6;
  // The user's macros are the frames at the bottom, since the library never calls them.
  const auto depth = static_cast<std::size_t>(
      std::ranges::count_if(frames_, [&](const Frame& frame) { return frame.definition >= script_.firstOwn; }));
  std::string trace;
  for (std::size_t level = depth - 1; level > 0; --level) {
    if (level > shownAtEachEnd + 1 && level + shownAtEachEnd < depth) {
      trace += fmt::format("\n  ... and {} more calls", level - shownAtEachEnd);
      level = shownAtEachEnd;
    }
    const Definition& macro = script_.definitions[frames_[level].definition];
    trace +=
        fmt::format("\n  in {}, {} at {}", parser::inQuotes(macro.name), macro.parameters.empty() ? "used" : "called",
                    describePlace(script_.code[frames_[level - 1].next - 1].origin, program_));
  }
  const Error located = program_.errorAt(builder_.origin, cause);
  throw Error(cause, located.location(), located.details() + notes + trace);
}

}  // namespace voxql
