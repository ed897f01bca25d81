#include "ops/morphology/near.hpp"

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

const Operator near{
    .names = "near N",
    .signature = "(a: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "a and its neighbours.",
    .simplify = [](Term term) { return term[0].is(fillMask) ? term[0] : term; },
    .lower = formulaPart(Role::neighbourhood, "DEFINE_NEAR({0}, {1})"),
};

const Operator neighbours{
    .names = "neighbours",
    .signature = "(a: mask) -> image",
    .topic = Topic::filters,
    .help = "How many of each voxel's neighbours are in a; there are none past the edge.",
    .lower = [](const Call& call) -> Field {
      const Buffer counts = call.newImage();
      call.launchOver({"morphology/neighbours", "count_neighbours"}, call.layout.octets(),
                      {call.layout, call[0].buffer, counts});
      return {counts};
    },
};

}  // namespace voxql::ops
