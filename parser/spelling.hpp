#pragma once

#include <span>
#include <string_view>

namespace voxql::parser {

/// The candidate that `name` was probably meant for: a known synonym, or one that is a slip or two of the keyboard
/// away. The first wins a tie. Empty if there is none.
std::string_view likelyMeant(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace voxql::parser
