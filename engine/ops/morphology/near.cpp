#include "ops/morphology/near.hpp"

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

const Operator near{
    .names = "near N",
    .signature = "(a: mask, n: number) -> mask",
    .topic = Topic::adjacency,
    .help = "a and its neighbours, by n.",
    .rules = {{"n", mustBe::connectivity}},
    .simplify = [](Term term) { return term[0].is(fillMask) && hasSoundConnectivity(term) ? term[0] : term; },
    .locality = {.reach = oneStep},
    .lower = formulaPart(Role::neighbourhood, "NEAR({0}, {1})"),
};

const Operator nearByAll{
    .names = "near N",
    .signature = "(a: mask) -> mask",
    .topic = Topic::adjacency,
    .help = "a and its neighbours.",
    .lower = expansion(withAllNeighbours<near>),
};

const Operator sliceBorder{
    .names = "sliceBorder",
    .signature = "() -> mask",
    .topic = Topic::library,
    .help = "The voxels that are first or last along x or y.",
    .lower = formulaPart(Role::words, "BORDER(one_slice(grid))"),
};

const Operator neighbours{
    .names = "neighbours",
    .signature = "(a: mask) -> image",
    .topic = Topic::filters,
    .help = "How many of each voxel's neighbours are in a; there are none past the edge.",
    .locality = {.reach = oneStep},
    .lower = [](const Call& call) -> Field {
      const Buffer counts = call.newImage();
      call.launchOver({"morphology/neighbours", "count_neighbours"}, call.layout.octets(),
                      {call.layout, call[0].buffer, counts});
      return {counts};
    },
};

}  // namespace voxql::ops
