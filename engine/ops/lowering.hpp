#pragma once

#include <concepts>
#include <string_view>

#include "ops/call.hpp"
#include "ops/term.hpp"

namespace voxql {

/// How an operator takes part in fusion.
enum class Role : std::uint8_t {
  /// Reads its operands from buffers.
  opaque,
  /// Part of a formula: on words of masks, on voxels of number images, or on the words around each word.
  words,
  voxels,
  neighbourhood,
  /// Reads its image and mask operands as Call::formula.
  reduction,
};

/// Enqueues an operator's launches. Returns its result, or nothing for a number, which it puts in Call::resultSlot.
using Launcher = Field (*)(const Call&);

/// An operator on numbers or bools, and voxel by voxel where it takes number images. In OpenCL code, {0} and {1} stand
/// for the operands. Every form must give the same bits on every device.
struct Arithmetic {
  /// On float8.
  std::string_view onVoxels;
  /// On the Real of kernels/lib/exact.cl. Without it the host computes the number, and a kernel that needs it waits.
  std::string_view onNumbers;
  /// Bools are 0 and 1. A single operand is given twice.
  double (*onHost)(double, double);
  /// A file of kernels/, without ".cl", that `onVoxels` calls into. Only the formulas that need it compile it.
  std::string_view library;
};

/// How an operator's value comes about: by a Launcher, or as one of the functions below says.
struct Lowering {
  template <std::convertible_to<Launcher> Function>
  Lowering(Function launcher) : launch(launcher) {}
  Lowering(Role role, Launcher launcher, Arithmetic code = {}, Rule expansion = nullptr)
      : role(role), launch(launcher), code(code), expansion(expansion) {}

  Role role = Role::opaque;
  Launcher launch;
  Arithmetic code{};
  /// Rewrites it as other operators, once the inputs' headers are known.
  Rule expansion = nullptr;
  /// In place of `launch`, for a result that is on the host when they return.
  double (*giveNumber)(const Call&) = nullptr;
  Column (*giveList)(const Call&) = nullptr;
  bool listsFromDevice = false;

  bool usesDevice() const { return launch != nullptr || listsFromDevice; }
};

inline Lowering reduction(Launcher launcher) { return {Role::reduction, launcher}; }
inline Lowering expansion(Rule rule) { return {Role::opaque, nullptr, {}, rule}; }
/// For a leaf, a loop, a choice or a bundle of other values, which the runtime provides.
inline Lowering noLaunches() { return {Role::opaque, nullptr}; }

/// For operators on lists and numbers, which are given all their operands on the host.
inline Lowering onHost(double (*giveNumber)(const Call&)) {
  Lowering lowering = noLaunches();
  lowering.giveNumber = giveNumber;
  return lowering;
}

inline Lowering toList(Column (*giveList)(const Call&)) {
  Lowering lowering = noLaunches();
  lowering.giveList = giveList;
  return lowering;
}

/// For a list that kernels compute from voxels.
inline Lowering toList(Column (*giveList)(const Call&), Role role) {
  Lowering lowering = toList(giveList);
  lowering.role = role;
  lowering.listsFromDevice = true;
  return lowering;
}

/// These are fused with their neighbours; see kernels/lib/word_formula.cl and kernels/lib/voxel_formula.cl.
Lowering formulaPart(Role role, std::string_view code);
Lowering arithmetic(Arithmetic code, Rule expansion = nullptr);

}  // namespace voxql
