#include "ops/operator.hpp"

namespace voxql::lower {

Field numberOperation(const Call& call) {
  const auto operation = static_cast<std::uint32_t>(call.node.op) - static_cast<std::uint32_t>(Op::numberAdd);
  call.queue.launch({"lib/numbers", "number_operation"}, 1,
                     {call.numbers, operation, call[0].slot, call[call.node.arity - 1].slot, call.resultSlot});
  return {};
}

Field storeFormula(const Call& call) {
  const bool givesMask = call.node.type == Type::mask;
  const Buffer out = givesMask ? call.newMask() : call.newImage();
  const Kernel kernel = call.formula.onWords ? Kernel{"voxelwise/store_words", "mask_logic"}
                        : givesMask          ? Kernel{"voxelwise/store_voxels", "compare_voxels", "-DGIVES_MASK"}
                                             : Kernel{"voxelwise/store_voxels", "compute_voxels"};
  const std::size_t count = call.formula.onWords ? call.layout.words : call.layout.octets();
  call.launchWith(call.formula, kernel, call.queue.groupsFor(count), {call.layout, out});
  return {out};
}

}  // namespace voxql::lower
