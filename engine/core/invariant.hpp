#pragma once

#include "voxql/error.hpp"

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

/// The exception being handled, whatever its type, for a caller that must report it and go on.
Error currentError();

}  // namespace voxql
