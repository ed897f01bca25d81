#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "device/kernel.hpp"
#include "ops/type.hpp"

namespace voxql {

/// `ChainStep` of kernels/lib/general_formula.cl.
struct ChainStep {
  /// A load of voxels is `loadVoxels` plus their Storage, and an operator `firstOperator` plus its place in the
  /// catalogue.
  enum Code : std::uint32_t { loadNumber, loadBool, loadMask, fullMask, near, loadVoxels, firstOperator = 10 };
  /// The image ends in the first register, and the mask in the second. The limit on a chain's nodes keeps to the rest.
  static constexpr std::uint8_t imageRegister = 0, maskRegister = 1, registers = 31;

  std::uint32_t code = 0;
  /// Which of the chain's buffers it reads, or of its numbers.
  std::uint32_t place = 0;
  std::uint8_t result = 0;
  std::array<std::uint8_t, 3> operands{};

  bool readsBuffer() const { return code == loadMask || (code >= loadVoxels && code < firstOperator); }
};

/// Fused operators, as OpenCL source and as code for a general kernel, which give the same bits. Neither names a node
/// or holds a number, so chains of one form share a kernel.
struct Chain {
  static constexpr std::size_t mostBuffers = 12;

  std::string source;
  std::vector<ChainStep> code;
  /// Whether it is for kernels/lib/word_formula.cl, and not voxel_formula.cl.
  bool onWords = false;
  bool needsLibraries = false;
  /// The most `near`s that lie inside one another.
  std::uint32_t reach = 0;
};

struct BoundFormula {
  const Chain* chain = nullptr;
  /// The table of numbers, and then the voxels.
  std::vector<Argument> buffers;
  std::vector<std::uint32_t> slots;
};

/// The source of the chain that runs any other's code.
std::string_view generalSourceFor(const Chain& chain);
/// The chain that only reads an image and a mask. It has no code.
const Chain& plainChain(Storage storage);

}  // namespace voxql
