#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "graph/graph.hpp"
#include "ops/field.hpp"

namespace voxql {

/// A generated chain with the buffers and number slots that it reads; see kernels/lib/voxel_formula.cl.
struct BoundFormula {
  std::string_view source;
  /// Whether it is for kernels/lib/word_formula.cl instead.
  bool onWords = false;
  std::vector<Argument> arguments;
};

/// All that a primitive's host side sees: its operands, the grid and the device.
struct Call {
  Device& device;
  /// Squeezed, so it is 3D exactly where its depth is above 1.
  const Grid& grid;
  const Layout& layout;
  const Node& node;
  /// The table of doubles that holds the run's numbers and bools.
  const Buffer& numbers;

  /// By operand: a mask or image; a number's slot; and a number that the primitive's row asks for on the host.
  std::array<Field, Node::maxOperands> fields{};
  std::array<std::uint32_t, Node::maxOperands> slots{};
  std::array<double, Node::maxOperands> values{};
  /// For a primitive that reads a formula, its image and mask operands, in place of `fields`.
  BoundFormula formula;
  /// For a primitive that can take its mask negated: whether fields[0] is to be.
  bool negated = false;
  /// Where a number result goes.
  std::uint32_t resultSlot = 0;

  Buffer newMask() const { return device.allocate(layout.maskBytes()); }
  Buffer newImage(Storage storage = Storage::float32) const { return device.allocate(layout.imageBytes(storage)); }
  /// A buffer of 32-bit words, each set to `value`.
  Buffer newFilled(std::size_t words, std::uint32_t value = 0) const;

  /// Launches a kernel that has a FOR_EACH over `count` things.
  void launchOver(const Kernel& kernel, std::size_t count, std::initializer_list<Argument> arguments) const {
    device.launch(kernel, device.groupsFor(count), arguments);
  }
  /// The same for a FOR_EACH_IN_PART, which is for kernels whose work for a voxel grows with an argument.
  void launchInParts(const Kernel& kernel, Workload work, std::initializer_list<Argument> arguments) const {
    device.launchInParts(kernel, device.groupsFor(work.items), work, arguments);
  }
  /// Launches a kernel whose last parameters are FORMULA_PARAMETERS.
  void launchWith(const BoundFormula& chain, Kernel kernel, std::size_t groups,
                  std::initializer_list<Argument> arguments) const;

  /// The formula that only reads an image and a mask.
  BoundFormula plainFormula(const Field& image, const Buffer& mask) const;

  /// Throws Error: "<operator>: <argument> <complaint>".
  [[noreturn]] void refuse(std::size_t operand, const std::string& complaint) const;
};

/// The most for scratch that may be of any size: one part in `parts` of the memory limit, but no more than is left
/// beside `held` bytes. So a limit that is raised to what an error asks for does not make the need grow again.
std::uint64_t scratchBudget(const Device& device, std::uint64_t parts, std::uint64_t held);

/// Enqueues a primitive's launches. Returns its result, or nothing for a number, which it puts in `resultSlot`.
using Lowering = Field (*)(const Call&);

}  // namespace voxql
