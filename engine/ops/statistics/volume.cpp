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
      const Buffer partials = runFormula(call, Output::counts);
      call.queue.launch(numberKernel("finish_count"), 1,
                        {partials, static_cast<std::uint32_t>(partials.bytes() / 4), call.numbers, call.resultSlot});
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
