#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "language/call_memo.hpp"
#include "language/lists.hpp"
#include "language/script.hpp"

namespace voxql {

/// Gives equal strings one index in Program::strings, and so one node.
class StringPool {
 public:
  explicit StringPool(Program& program) : program_(program) {}
  NodeId node(const std::string& text, Origin origin);

 private:
  Program& program_;
  std::unordered_map<std::string, StringId> indices_;
  std::uint64_t bytes_ = 0;
};

/// Runs a Script's code for one point of a sweep, checking types and adding nodes to the program's graph.
class Expander {
 public:
  Expander(const Script& script, const TextMap& settings, Program& program, StringPool& strings);

  /// Gives a definition without parameters its value, in place of its body.
  void assign(DefinitionId definition, NodeId value) { memo_.result(memo_.enter(definition, {})) = value; }
  /// The value of a definition without parameters. Throws Error.
  NodeId expand(DefinitionId definition);
  /// Whether it is past a limit, so that all further work would fail too.
  bool isExhausted() const;

 private:
  struct Frame {
    DefinitionId definition;
    std::uint32_t next;
    std::uint32_t end;
    /// Where its arguments start in values_.
    std::uint32_t base;
    CallMemo::Slot entry;
  };

  void execute(const Instruction& instruction);
  void build(const Instruction& instruction);
  void call(DefinitionId definition, std::uint32_t count);
  void callBuiltin(const Instruction& instruction);
  void replaceArguments(std::size_t base, NodeId result);
  NodeId stringNode(std::uint32_t index);
  /// Throws an Error at the user's call that is being expanded, with the calls that led there.
  [[noreturn]] void fail(const std::string& cause, const std::string& notes = {}) const;

  const Script& script_;
  const TextMap& settings_;
  Program& program_;
  StringPool& strings_;
  std::vector<NodeId> stringNodes_;
  CallMemo memo_;
  std::vector<Frame> frames_;
  std::vector<NodeId> values_, locals_;
  std::vector<ValueKind> kinds_;
  /// Its origin is that of the last instruction outside the library.
  ValueBuilder builder_{program_};
};

}  // namespace voxql
