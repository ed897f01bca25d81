#pragma once

#include <cstdint>
#include <string>

#include "graph/op.hpp"
#include "voxql/error.hpp"

namespace voxql {

/// What a number that sets a size or a count of steps must be. Only such numbers come to the host during a run.
struct ArgumentRule {
  enum class Kind : std::uint8_t { onDevice, any, whole, wholePositive, atLeastOne, positive, notNegative, percent };

  Kind kind = Kind::onDevice;
  std::uint64_t limit = 0;
};

/// An Error whose cause already names the operator.
struct ArgumentError : Error {
  using Error::Error;
};

/// Throws ArgumentError unless `value` meets the rule of that operand.
void checkArgument(Op op, std::size_t operand, double value);

[[noreturn]] void refuseArgument(Op op, std::size_t operand, const std::string& complaint);

}  // namespace voxql
