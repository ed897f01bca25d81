#pragma once

#include <string>
#include <string_view>

#include "voxql/specification.hpp"

namespace voxql {

/// Replaces $KEY and ${KEY}, the longest key first. It is one pass, so a value is never searched for keys.
std::string fillSettings(std::string_view text, const TextMap& settings);

/// For a message about a path: says how to fill in the first $KEY that is left in it. Empty if there is none.
std::string unfilledSettingAdvice(std::string_view path);

}  // namespace voxql
