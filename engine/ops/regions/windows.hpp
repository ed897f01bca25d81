#pragma once

#include "ops/operator.hpp"

/// What the pass "loops" confines a turn's work with. A box is its first indices and then its last, or NaN if it is
/// empty.
namespace voxql::ops {

extern const Operator boxOfMask, boxAround, crop, paste;

}  // namespace voxql::ops
