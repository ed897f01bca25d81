#pragma once

#include "cli/invocation.hpp"

namespace voxql::cli {

/// Throws Error if the report, trace or page would replace a specification, an image or one another. Each such path
/// is cleared first, so that the report of this very error does no harm.
/// `specification` is null when it could not be read.
void guardOutputs(Invocation& invocation, const Specification* specification);

}  // namespace voxql::cli
