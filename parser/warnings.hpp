#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parser/syntax.hpp"

namespace voxql::parser {

struct SyntaxWarning {
  std::uint32_t offset;
  std::string cause;
};

/// The places that are valid, but do not mean what a reader expects: missing precedence, and `u >.5`. They are in
/// source order. There are at most a hundred, and the last says how many were left out.
std::vector<SyntaxWarning> findWarnings(const Syntax& syntax, std::string_view text);

}  // namespace voxql::parser
