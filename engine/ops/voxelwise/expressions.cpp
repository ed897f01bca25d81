// What launches the operators that declare only an expression.
#include <fmt/core.h>

#include "ops/operator.hpp"

namespace voxql {
namespace {

Field storeFormula(const Call& call) {
  const bool givesMask = call.result.kind == ValueKind::mask;
  const Buffer out = givesMask ? call.newMask() : call.newImage();
  const Kernel kernel = call.formula.onWords ? Kernel{"voxelwise/store_words", "mask_logic"}
                        : givesMask          ? Kernel{"voxelwise/store_voxels", "compare_voxels", "-DGIVES_MASK"}
                                             : Kernel{"voxelwise/store_voxels", "compute_voxels"};
  const std::size_t count = call.formula.onWords ? call.layout.words : call.layout.octets();
  call.launchWith(call.formula, kernel, call.queue.groupsFor(count), {call.layout, out});
  return {out, call.result.storage};
}

Field computeNumberOrVoxels(const Call& call) {
  if (!isScalar(call.result.kind)) return storeFormula(call);
  call.queue.launch(
      numberKernel("number_operation"), 1,
      {call.numbers, placeInCatalogue(call.op), call[0].slot, call.operands.back().slot, call.resultSlot});
  return {};
}

}  // namespace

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
