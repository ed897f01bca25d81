#include "ops/lowerings.hpp"

namespace voxql::lower {

Field numberOperation(const Call& call) {
  const auto operation = static_cast<std::uint32_t>(call.node.op) - static_cast<std::uint32_t>(Op::numberAdd);
  call.device.launch({"numbers", "number_operation"}, 1,
                     {call.numbers, operation, call.slots[0], call.slots[call.node.arity - 1], call.resultSlot});
  return {};
}

Field storeFormula(const Call& call) {
  const bool givesMask = call.node.type == Type::mask;
  const Buffer out = givesMask ? call.newMask() : call.newImage();
  const Kernel kernel = call.formula.onWords ? Kernel{"store_words", "mask_logic"}
                        : givesMask          ? Kernel{"store_voxels", "compare_voxels", "-DGIVES_MASK"}
                                             : Kernel{"store_voxels", "compute_voxels"};
  const std::size_t count = call.formula.onWords ? call.layout.words : call.layout.octets();
  call.launchWith(call.formula, kernel, call.device.groupsFor(count), {call.layout, out});
  return {out};
}

}  // namespace voxql::lower
