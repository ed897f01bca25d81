#include "language/expander.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.hpp"
#include "language/builtins.hpp"
#include "language/diagnosis.hpp"
#include "language/settings.hpp"
#include "parser/excerpt.hpp"

namespace voxql {

NodeId StringPool::node(const std::string& text, Origin origin) {
  const auto [entry, isNew] = indices_.try_emplace(text, program_.strings.size());
  if (isNew) {
    bytes_ += text.size();
    if (bytes_ > limits::specificationBytes) {
      throw program_.errorAt(origin,
                             fmt::format("the strings are past the limit of {} bytes", limits::specificationBytes));
    }
    program_.strings.push_back(text);
  }
  return program_.graph.add({Op::literal, Type::string, noOperands, origin, static_cast<double>(entry->second)});
}

Expander::Expander(const Script& script, const TextMap& settings, Program& program, StringPool& strings)
    : script_(script),
      settings_(settings),
      program_(program),
      strings_(strings),
      stringNodes_(script.strings.size(), noNode) {}

NodeId Expander::expand(DefinitionId definition) {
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
    if (frame.definition >= script_.firstOwn) origin_ = instruction.origin;
    if (++steps_ > limits::expansionSteps) {
      fail(fmt::format("expanding the macros is past the limit of {} steps (the limit on nodes is {})",
                       limits::expansionSteps, limits::nodes));
    }
    execute(instruction);
  }
  const NodeId value = values_.back();
  values_.clear();
  return value;
}

void Expander::execute(const Instruction& instruction) {
  switch (instruction.kind) {
    case Instruction::Kind::number:
      return values_.push_back(
          add({Op::literal, Type::number, noOperands, origin_, script_.numbers[instruction.index]}));
    case Instruction::Kind::boolean:
      return values_.push_back(
          add({Op::literal, Type::boolean, noOperands, origin_, static_cast<double>(instruction.index)}));
    case Instruction::Kind::string: return values_.push_back(stringNode(instruction.index));
    case Instruction::Kind::parameter: return values_.push_back(values_[frames_.back().base + instruction.index]);
    case Instruction::Kind::macro: return call(instruction.index, instruction.count);
    case Instruction::Kind::builtin: return callBuiltin(instruction);
    default: fail(describeFaultyCall(instruction, frames_.back().definition, script_, program_));
  }
}

void Expander::call(DefinitionId definition, std::uint32_t count) {
  const auto base = static_cast<std::uint32_t>(values_.size() - count);
  const CallMemo::Entry entry = memo_.enter(definition, std::span(values_).subspan(base));
  if (memo_.result(entry) != noNode) return replaceArguments(base, memo_.result(entry));
  frames_.push_back(
      {definition, script_.definitions[definition].begin, script_.definitions[definition].end, base, entry});
}

void Expander::callBuiltin(const Instruction& instruction) {
  const Operator& called = Builtins::get().operators()[instruction.index];
  const std::span<const NodeId> arguments = std::span(values_).last(instruction.count);
  types_.clear();
  for (const NodeId argument : arguments) types_.push_back(program_.graph[argument].type);

  const Overload* const overload = called.match(types_);
  if (overload == nullptr) {
    fail(describeMismatch(called, types_), mismatchNotes(called, types_) + precedenceNote(origin_, program_));
  }
  if (const std::optional<Op> op = overload->row->meaning.op) {
    replaceArguments(values_.size() - arguments.size(), add({*op, overload->result, arguments, origin_}));
  } else {
    call(Library::get().definitionOf(*overload), instruction.count);
  }
}

void Expander::replaceArguments(std::size_t base, NodeId result) {
  values_.resize(base);
  values_.push_back(result);
}

NodeId Expander::add(const Node& node) {
  const NodeId id = program_.graph.add(node);
  if (id >= limits::nodes) fail(fmt::format("the formula is past the limit of {} nodes", limits::nodes));
  return id;
}

NodeId Expander::stringNode(std::uint32_t index) {
  NodeId& node = stringNodes_[index];
  if (node == noNode) node = strings_.node(fillSettings(script_.strings[index], settings_), origin_);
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
  const Error located = program_.errorAt(origin_, cause);
  throw Error(cause, located.location(), located.details() + notes + trace);
}

}  // namespace voxql
