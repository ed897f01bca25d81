#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

/// Their payloads are a number, a bool or a StringId; an InputId; an InputChannel; and a CachedId.
extern const Operator literal, input, channel, cached;
/// A model whose channels are its operands.
extern const Operator compose;

std::vector<Term> channelsOf(Term model);

}  // namespace voxql::ops
