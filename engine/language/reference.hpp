#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "graph/op.hpp"

namespace voxql {

/// What `--ops` prints: every operator with its types and one line of help.
std::string operatorListing();

/// The text of docs/operators.md.
std::string operatorReference();

/// A primitive's ImgQL name, or its enumerator's name where the language has none.
std::string_view opName(Op op);

/// The name that the operator reference gives to a primitive's operand.
std::string_view operandName(Op op, std::size_t index);

/// "number", "bool", "string", "mask", "image", "model" or "list", as messages and docs call the types.
std::string_view typeName(Type type);

}  // namespace voxql
