#pragma once

#include <stdexcept>
#include <string>

namespace voxql {

/// A fault in voxql itself. It is no Error, so nothing takes it for a fault in what the user gave.
struct InternalError : std::logic_error {
  explicit InternalError(const std::string& broken)
      : std::logic_error("internal error, which is a bug in voxql: it should hold that " + broken) {}
};

/// Checked in every build, since a wrong answer is worse than none.
constexpr void assertThat(bool holds, const char* invariant) {
  if (!holds) throw InternalError(invariant);
}

}  // namespace voxql
