#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/op.hpp"

namespace voxql {

/// One operator for one list of argument types. Rows that share a name are its overloads.
struct OperatorRow {
  /// A primitive, or a `let` in specs/ that has the row's first name unless `definition` gives another.
  struct Meaning {
    constexpr Meaning() = default;
    constexpr Meaning(Op op) : op(op) {}
    constexpr Meaning(const char* definition) : definition(definition) {}

    std::optional<Op> op;
    std::string_view definition;
  };

  /// Separated by spaces.
  std::string_view names;
  /// Such as "u: image, radius: number -> image".
  std::string_view signature;
  Meaning meaning;
  std::string_view help;
};

struct OperatorSection {
  std::string_view title;
  /// What must be imported first; empty for the standard names.
  std::string_view import;
  std::string_view introduction;
  std::span<const OperatorRow> rows;
};

std::span<const OperatorSection> operatorSections();

/// A row, with its names and signature taken apart.
struct Overload {
  struct Parameter {
    std::string_view name;
    Type type;
  };

  const OperatorSection* section;
  const OperatorRow* row;
  std::vector<std::string_view> names;
  std::vector<Parameter> parameters;
  Type result;

  /// "(u: image, radius: number) -> image", or only the type where there are no parameters.
  std::string signature() const;
};

/// Every row, in the table's order.
const std::vector<Overload>& overloads();

}  // namespace voxql
