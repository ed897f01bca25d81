// Where a mask lies, and how wide it is.
#include "ops/regions/measures.hpp"
#include "ops/regions/members.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

void findDiameters(const Call& call, const RegionSlots& regions, std::uint32_t slots, const Buffer& map,
                   const Buffer& mask, const Buffer& out, std::uint32_t firstOut) {
  const Buffer corners = regions.gather(call, map, mask, true), candidates = call.queue.allocate(corners.bytes());
  call.launchOver(numberKernel("fill_words"), slots, {candidates, slots, 0U});
  call.queue.launch({"regions/diameter", "diameter_regions"},
                    call.queue.fewGroupsFor(slots * call.queue.capabilities().group),
                    {call.layout, slots, out, firstOut, call.grid.spacing, corners, candidates});
}

const Operator diametersOfRegions{
    .names = "diameters",
    .signature = "(slots: numbers, L: labels, a: mask) -> numbers",
    .topic = Topic::internal,
    .help = "That of the voxels of a with each label.",
    .lower = toList(
        [](const Call& call) {
          const RegionSlots regions(call[0].list());
          const Buffer out = call.queue.allocate(sizeof(double) * regions.count());
          findDiameters(call, regions, regions.count(), call[1].buffer, call[2].buffer, out, 0);
          return regions.byKey(readNumbers(call.queue, out));
        },
        Role::opaque),
};

Term placeOfMeanIndices(Term term) {
  const auto axis = static_cast<std::size_t>(term[1].constant().value());
  const std::array<double, 4> factors = term.grid().place.value_or(Affine::of(term.grid())).rows.at(axis);
  Term place = term.literal(factors[3]);
  for (std::size_t along = 0; along < indexImages.size(); ++along) {
    place = add(place, multiply(average(term.make(*indexImages[along], {}), term[0]), term.literal(factors[along])));
  }
  return place;
}

}  // namespace

const Operator diameter{
    .names = "diameter",
    .signature = "(a: mask) -> number",
    .topic = Topic::statistics,
    .help = "The greatest distance in mm between two of its voxels' centres; NaN if it is empty.",
    .locality = {.within = {0}},
    .forRegions =
        [](Term, const RegionSplit& split) {
          return split.outerMask ? std::nullopt : std::optional(diametersOfRegions(split.slots, split.map, split.mask));
        },
    .lower = [](const Call& call) -> Field {
      findDiameters(call, RegionSlots(), 1, {}, call[0].buffer, call.numbers, call.resultSlot);
      return {};
    },
};

const Operator centroidAlong{
    .names = "centroidAlong",
    .signature = "(a: mask, axis: number) -> number",
    .topic = Topic::library,
    .help = "One coordinate of the mean place of its voxels.",
    .lower = expansion(placeOfMeanIndices),
};

}  // namespace voxql::ops
