#pragma once

#include "cli/invocation.hpp"

namespace voxql::cli {

/// Throws Error if the report, trace or page would replace a specification, an image or one another. Each such path
/// is cleared first, so that the report of this very error does no harm.
void guardOutputs(Invocation& invocation, const Outline& outline);

}  // namespace voxql::cli
