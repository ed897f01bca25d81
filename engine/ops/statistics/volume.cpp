#include "ops/regions/measures.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

const Operator volume{
    .names = "volume",
    .signature = "(a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The number of voxels.",
    .locality = {.within = {0}},
    .forRegions = volumesForRegions,
    .lower = reduction([](const Call& call) -> Field {
      const bool onWords = call.formula.onWords;
      const std::size_t groups = call.queue.fewGroupsFor(onWords ? call.layout.words : call.layout.octets());
      const Buffer partials = call.queue.allocate(groups * sizeof(std::uint32_t));
      const Kernel count =
          onWords ? Kernel{"statistics/count_words", "count_words"} : Kernel{"statistics/count_voxels", "count_voxels"};
      call.launchWith(call.formula, count, groups, {call.layout, partials});
      call.queue.launch(numberKernel("finish_count"), 1,
                        {partials, static_cast<std::uint32_t>(groups), call.numbers, call.resultSlot});
      return {};
    }),
};

const Operator physicalVolume{
    .names = "physicalVolume",
    .signature = "(a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The volume in cubic mm, or in 2D the area in square mm.",
    .lower = expansion([](Term term) {
      double voxelSize = 1;
      for (int axis = term.grid().dimension - 1; axis >= 0; --axis) voxelSize *= term.grid().spacing[axis];
      return multiply(volume(term[0]), term.literal(voxelSize));
    }),
};

}  // namespace voxql::ops
