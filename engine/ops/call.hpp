#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/space.hpp"
#include "device/queue.hpp"
#include "ops/chain.hpp"
#include "ops/field.hpp"

namespace voxql {

/// The field of a mask or an image, unless Call::formula reads it; a list; or a number.
struct Operand : Field {
  const PlacedGrid* grid = nullptr;
  const Columns* columns = nullptr;
  /// A number's place in Call::numbers, or its value where the operator has a rule for it.
  std::uint32_t slot = 0;
  double value = 0;

  const std::vector<double>& list() const { return *columns->at(0); }
};

struct Operator;

/// All that an operator's host side sees.
struct Call {
  Queue& queue;
  const Operator& op;
  std::vector<Operand> operands;
  Type result;
  /// The result's grid, which comes from the operands. It is squeezed, so it is 3D exactly where its depth is above 1.
  const PlacedGrid& grid;
  Layout layout{grid};
  /// The table of doubles that holds the run's numbers and bools, and where in it a number result goes.
  const Buffer& numbers;
  std::uint32_t resultSlot = 0;
  /// For a reduction or a part of a formula: its image and mask operands.
  BoundFormula formula;
  /// Whether the first operand is to be read negated.
  bool negated = false;

  const Operand& operator[](std::size_t index) const { return operands.at(index); }

  Buffer newMask() const { return queue.allocate(layout.maskBytes()); }
  Buffer newImage(Storage storage = Storage::float32) const { return queue.allocate(layout.imageBytes(storage)); }

  /// Launches a kernel that has a FOR_EACH over `count` things.
  void launchOver(const Kernel& kernel, std::size_t count, std::initializer_list<Argument> arguments) const {
    queue.launch(kernel, queue.groupsFor(count), arguments);
  }
  /// The same for a FOR_EACH_IN_PART, which is for kernels whose work for a voxel grows with an argument.
  void launchInParts(const Kernel& kernel, Workload work, std::initializer_list<Argument> arguments) const {
    queue.launchInParts(kernel, queue.groupsFor(work.items), work, arguments);
  }
  /// Launches a kernel whose last parameters are FORMULA_PARAMETERS, compiled for the chain if that pays.
  void launchWith(const BoundFormula& bound, Kernel kernel, std::size_t groups,
                  std::initializer_list<Argument> arguments) const;

  /// The formula that only reads an image and a mask.
  BoundFormula plainFormula(const Field& image, const Buffer& mask) const {
    return {&plainChain(image.storage), {image.buffer, mask}};
  }
};

/// A kernel of kernels/lib/numbers.cl.
Kernel numberKernel(std::string_view name);

/// Waits for the first `count` 32-bit words of a buffer.
std::vector<std::uint32_t> readWords(Queue& queue, const Buffer& buffer, std::size_t count);

/// A buffer of 32-bit words, each set to `value`.
Buffer newFilled(Queue& queue, std::size_t words, std::uint32_t value = 0);

/// The most for scratch that may be of any size: one part in `parts` of the memory limit, but no more than is left
/// beside `held` bytes. So a limit that is raised to what an error asks for does not make the need grow again.
std::uint64_t scratchBudget(const Queue& queue, std::uint64_t parts, std::uint64_t held);

}  // namespace voxql
