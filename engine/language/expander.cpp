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
  return values_.back();
}

bool Expander::isExhausted() const { return steps_ > limits::expansionSteps || program_.graph.size() > limits::nodes; }

void Expander::execute(const Instruction& instruction) {
  switch (instruction.kind) {
    case Instruction::Kind::number:
      return values_.push_back(add(literalNode(script_.numbers[instruction.index], origin_)));
    case Instruction::Kind::boolean: return values_.push_back(add(literalNode(instruction.index != 0, origin_)));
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
  const Builtin& called = Builtins::get().operators()[instruction.index];
  const std::span<NodeId> arguments = std::span(values_).last(instruction.count);
  kinds_.clear();
  for (const NodeId argument : arguments) kinds_.push_back(program_.graph[argument].type.kind);

  const Overload* const overload = called.match(kinds_);
  if (overload == nullptr) {
    fail(describeMismatch(called, kinds_), mismatchNotes(called, kinds_) + precedenceNote(origin_, program_));
  }
  const Operator* op = overload->primitive;
  if (op == nullptr) return call(Library::get().definitionOf(*overload), instruction.count);
  // A number on the left of an image moves to the right, so that both spellings are one node.
  if (op->mirror != nullptr && kinds_[0] == ValueKind::number && kinds_[1] == ValueKind::image) {
    op = op->mirror;
    std::swap(arguments[0], arguments[1]);
  }
  const ValueKind kind = op->signature.result(std::ranges::any_of(kinds_, holdsVoxels));
  replaceArguments(values_.size() - arguments.size(), add({{op, {kind}, arguments}, origin_}));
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
