#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

/// A label map as a number image.
extern const Operator labelsAsImage;
extern const Operator hasLabel, sameLabels, noLabels, relabel, labelsOfMask, components;

/// Throws ArgumentError for voxels that are no labels.
[[noreturn]] void refuseLabels(const std::string& whose);

}  // namespace voxql::ops
