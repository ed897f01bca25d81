#pragma once

#include <array>
#include <string_view>

#include "ops/arguments.hpp"
#include "ops/call.hpp"

namespace voxql {

/// How a primitive takes part in fusion.
enum class Role : std::uint8_t {
  /// Reads its operands from buffers.
  opaque,
  /// Arithmetic on numbers and bools.
  scalar,
  /// Part of a formula: on words of masks, on voxels of number images, or `near`.
  words,
  voxels,
  near,
  /// Reads its image and mask operands as Call::formula.
  reduction,
  /// Can take its mask negated.
  ball,
};

struct Primitive {
  Op op;
  Lowering lower = nullptr;
  Role role = Role::opaque;
  /// Its OpenCL expression in a formula, with {0} and so on for the operands.
  std::string_view code;
  std::array<ArgumentRule, Node::maxOperands> rules{};
  /// Whether its result is held as its first operand is, since it only picks among those values.
  bool keepsStorage = false;
};

const Primitive& primitive(Op op);

/// A primitive of Role::scalar, on the host. Bools are 0 and 1.
double applyScalar(Op op, double left, double right);

}  // namespace voxql
