// What launches the operators that declare only an expression.
#include <fmt/format.h>

#include <bit>

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql {
namespace {

/// `Patching` of kernels/lib/patches.cl.
struct Patching {
  Patching(const Layout& layout, std::uint32_t reach) : reach(reach) {
    constexpr std::uint32_t cells = 256, side = 16;
    // A thin grid has its cells along the other axis.
    const std::uint32_t rows =
        layout.depth < side ? cells / std::bit_ceil(layout.depth) : std::min(side, std::bit_ceil(layout.height));
    const auto patchesAlong = [](std::uint32_t length, std::uint32_t size, std::uint32_t rim) {
      return length <= size ? 1 : (length - 2 * rim - 1) / (size - 2 * rim) + 1;
    };
    rowShift = std::countr_zero(rows);
    counts = {patchesAlong(layout.rowWords, 8, std::min(reach, 1U)), patchesAlong(layout.height, rows, reach),
              patchesAlong(layout.depth, cells / rows, reach)};
  }

  std::uint32_t reach, rowShift = 0;
  std::array<std::uint32_t, 3> counts{};
};

Field storeFormula(const Call& call) {
  const bool givesMask = call.result.kind == ValueKind::mask;
  return {ops::runFormula(call, givesMask ? ops::Output::mask : ops::Output::image), call.result.storage};
}

Field computeNumberOrVoxels(const Call& call) {
  if (!isScalar(call.result.kind)) return storeFormula(call);
  call.queue.launch(
      numberKernel("number_operation"), 1,
      {call.numbers, placeInCatalogue(call.op), call[0].slot, call.operands.back().slot, call.resultSlot});
  return {};
}

}  // namespace

Buffer ops::runFormula(const Call& call, Output output) {
  const Chain& chain = *call.formula.chain;
  const Patching patching(call.layout, chain.reach);
  const std::size_t groups = chain.onWords ? std::size_t{patching.counts[0]} * patching.counts[1] * patching.counts[2]
                             : output == Output::counts ? call.queue.fewGroupsFor(call.layout.octets())
                                                        : call.queue.groupsFor(call.layout.octets());
  Buffer out = output == Output::counts ? call.queue.allocate(groups * sizeof(std::uint32_t))
               : output == Output::mask ? call.newMask()
                                        : call.newImage();
  if (chain.onWords) {
    call.launchWith(call.formula, {"voxelwise/on_words", "mask_logic"}, groups, {call.layout, patching, output, out});
  } else {
    call.launchWith(call.formula, {"voxelwise/on_voxels", "compute_voxels"}, groups, {call.layout, output, out});
  }
  return out;
}

Kernel numberKernel(std::string_view name) {
  static const std::string cases = [] {
    std::string text;
    for (const Operator* op : catalogue()) {
      if (op->lower.code.onNumbers.empty()) continue;
      text += fmt::format("case {}: numbers[out] = {}; break;\n", placeInCatalogue(*op),
                          fmt::format(fmt::runtime(op->lower.code.onNumbers), "a", "b"));
    }
    return text;
  }();
  return {"lib/numbers", name, {}, cases};
}

Lowering formulaPart(Role role, std::string_view code) { return {role, storeFormula, {code}}; }

Lowering arithmetic(Arithmetic code, Rule expansion) {
  assertThat(code.onHost != nullptr, "arithmetic can be done on the host");
  return {Role::voxels, computeNumberOrVoxels, code, expansion};
}

}  // namespace voxql
