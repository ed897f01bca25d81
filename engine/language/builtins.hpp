#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "language/script.hpp"
#include "language/topics.hpp"

namespace voxql {

struct ListForm;

/// One way to call an operator: a primitive, a `let` in specs/ under the comment that declares it, or a form.
struct Overload {
  std::vector<std::string> names;
  Signature signature;
  const TopicText* topic;
  std::string_view help;
  const Operator* primitive = nullptr;
  std::string_view definition;
  /// Whether it is a dotted spelling of the last overload before it that is not.
  bool isDotted = false;
  const ListForm* form = nullptr;
};

/// A name that ImgQL gives to operators.
struct Builtin {
  std::string_view name;
  /// What must be imported first, or nothing.
  std::string_view import;
  std::vector<const Overload*> overloads;

  /// The overload that takes these kinds, or null.
  const Overload* match(std::span<const ValueKind> arguments) const;
};

class Builtins {
 public:
  static const Builtins& get();

  const std::deque<Overload>& overloads() const { return overloads_; }
  std::span<const Builtin> operators() const { return operators_; }
  std::optional<std::uint32_t> find(std::string_view name) const;

 private:
  Builtins();
  void add(Overload overload);
  void addPrimitive(const Operator& op);
  void addDerived(std::string_view source);

  std::deque<Overload> overloads_;
  std::vector<Builtin> operators_;
  std::unordered_map<std::string_view, std::uint32_t> byName_;
};

/// The derived operators of specs/, parsed once a process.
class Library {
 public:
  static const Library& get();

  const Script& script() const { return script_; }
  DefinitionId definitionOf(const Overload& derived) const { return definitions_.at(&derived); }

 private:
  Library();

  Script script_;
  std::unordered_map<const Overload*, DefinitionId> definitions_;
};

}  // namespace voxql
