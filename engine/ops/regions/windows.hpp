#pragma once

#include "ops/operator.hpp"

/// What confines work to the part of a grid that matters. A box is its first indices and then its last, or NaN if it is
/// empty.
namespace voxql::ops {

extern const Operator boxOfMask, boxAround, crop, paste;

}  // namespace voxql::ops
