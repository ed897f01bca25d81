#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

extern const Operator near;

}  // namespace voxql::ops
