#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/operator_table.hpp"
#include "language/script.hpp"

namespace voxql {

/// A name of the operator table, with all its rows.
struct Operator {
  std::string_view name;
  /// What must be imported first, or nothing.
  std::string_view import;
  std::vector<const Overload*> overloads;

  /// The row that takes these types, or null.
  const Overload* match(std::span<const Type> arguments) const;
};

/// The operator table by name.
class Builtins {
 public:
  static const Builtins& get();

  std::span<const Operator> operators() const { return operators_; }
  std::optional<std::uint32_t> find(std::string_view name) const;

 private:
  Builtins();

  std::vector<Operator> operators_;
  std::unordered_map<std::string_view, std::uint32_t> byName_;
};

/// The derived operators of specs/, parsed once a process.
class Library {
 public:
  static const Library& get();

  const Script& script() const { return script_; }
  /// For a row that is not a primitive.
  DefinitionId definitionOf(const Overload& overload) const { return definitions_[&overload - overloads().data()]; }

 private:
  Library();

  Script script_;
  std::vector<DefinitionId> definitions_;
};

}  // namespace voxql
