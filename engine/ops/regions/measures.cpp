// A measurement whose mask reaches outside its region is that of the outer operands over the whole grid, less what
// they give inside the region, plus what the inner ones give there. Exact sums and counts make that the same bits.
#include "ops/regions/measures.hpp"

#include "ops/lists/lists.hpp"
#include "ops/regions/members.hpp"
#include "ops/statistics/statistics.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

/// The image is missing where the values are indices along an axis, and the last three where nothing lies outside.
constexpr Signature ofRegions =
    "(slots: numbers, voxels: members, q: number, axis: number, u: image, outerVoxels: members, v: image) -> numbers";
enum MeasureOperand : std::uint8_t {
  theSlots,
  theVoxels,
  theShare,
  theAxis,
  theImage,
  theOuterVoxels,
  theOuterImage,
  theOuterMask
};

bool hasOutside(const Call& call) { return call.operands.size() > theOuterMask; }

/// Launches a kernel that starts with the SAMPLE_PARAMETERS of kernels/regions/samples.cl.
Column measureSamples(const Call& call, const Kernel& kernel, std::initializer_list<Argument> arguments) {
  const RegionSlots regions(call[theSlots].list());
  const auto field = [&call](std::size_t index) { return index < call.operands.size() ? Field(call[index]) : Field(); };
  const auto encoding = [&call](const Field& image) {
    return std::array{image.buffer ? static_cast<std::uint32_t>(sizeOf(image.storage)) : 0U,
                      image.storage == Storage::int16 ? 1U : 0U, static_cast<std::uint32_t>(call[theAxis].value)};
  };
  const Field image = field(theImage), outerImage = field(theOuterImage);
  const Buffer out = call.queue.allocate(sizeof(double) * regions.count());
  std::vector<Argument> all{call.layout,
                            regions.count(),
                            out,
                            encoding(image),
                            image.buffer,
                            call[theVoxels].buffer,
                            hasOutside(call) ? 2U : 1U,
                            encoding(outerImage),
                            outerImage.buffer,
                            field(theOuterVoxels).buffer};
  all.insert(all.end(), arguments);
  call.queue.launch(kernel, call.queue.fewGroupsFor(regions.count() * call.queue.capabilities().group), all);
  return regions.byKey(readNumbers(call.queue, out));
}

template <bool DividesByCount, bool OfSquares>
Column sumRegions(const Call& call) {
  const Kernel kernel{"regions/sums", "sum_regions"};
  PartialTallies outer{};
  if (hasOutside(call)) {
    outer = partialTallies(call, call.plainFormula(call[theOuterImage], call[theOuterMask].buffer), OfSquares);
    call.launchOver(kernel.named("join_tallies"), outer.words, {outer.buffer, outer.count, outer.words});
  }
  return measureSamples(call, kernel, {outer.buffer, std::uint32_t{DividesByCount}, std::uint32_t{OfSquares}});
}

Column rankRegions(const Call& call, double q) {
  const SortedKeys outer =
      hasOutside(call) ? sortValues(call, call[theOuterImage], call[theOuterMask].buffer) : SortedKeys();
  return measureSamples(call, {"regions/quantiles", "quantile_regions"}, {outer.offsets, outer.keys, q});
}

template <bool Highest>
Column findEnds(const Call& call) {
  if (hasOutside(call)) return rankRegions(call, Highest ? 1 : 0);
  return measureSamples(call, {"regions/sums", "range_regions"}, {std::uint32_t{Highest}});
}

Operator measure(std::string_view name, Column (*giveList)(const Call&)) {
  return {
      .names = name,
      .signature = ofRegions,
      .topic = Topic::internal,
      .help = "That measurement of each region.",
      .rules = {{"q", mustBe::anything}, {"axis", mustBe::anything}},
      .lower = toList(giveList, Role::opaque),
  };
}

const Operator volumesOfRegions{
    .names = "volumes",
    .signature = "(slots: numbers, voxels: members) -> numbers",
    .topic = Topic::internal,
    .help = "How many voxels each region has.",
    .lower = toList(
        [](const Call& call) {
          const RegionSlots regions(call[0].list());
          const std::vector<std::uint32_t> starts = readWords(call.queue, call[1].buffer, regions.count() + 1);
          std::vector<double> volumes(regions.count());
          std::transform(starts.begin() + 1, starts.end(), starts.begin(), volumes.begin(), std::minus());
          return regions.byKey(std::move(volumes));
        },
        Role::opaque),
};

}  // namespace

const Operator sumsOfRegions = measure("sums", sumRegions<false, false>);
const Operator meansOfRegions = measure("avgs", sumRegions<true, false>);
const Operator deviationsOfRegions = measure("stds", sumRegions<true, true>);
const Operator leastOfRegions = measure("mins", findEnds<false>);
const Operator greatestOfRegions = measure("maxes", findEnds<true>);
const Operator quantilesOfRegions = measure("quantiles", [](const Call& call) {
  quantile.check(2, call[theShare].value);
  return rankRegions(call, call[theShare].value);
});

std::vector<double> readNumbers(Queue& queue, const Buffer& buffer) {
  std::vector<double> values(buffer.bytes() / sizeof(double));
  queue.read(buffer, std::as_writable_bytes(std::span(values)), 0);
  return values;
}

Term measureRegions(const Operator& measure, Term measurement, const RegionSplit& split) {
  const Term image = split.image.value();
  const auto axis = std::ranges::find(indexImages, image.node().op) - indexImages.begin();
  std::vector operands{split.slots, members(split.slots, split.map, split.mask),
                       measurement.node().operands.size() > 2 ? measurement[2] : image.literal(0.0),
                       image.literal(static_cast<double>(axis))};
  if (axis == std::ssize(indexImages) || split.outerMask) operands.push_back(image);
  if (split.outerMask) {
    operands.insert(operands.end(),
                    {members(split.slots, split.map, *split.outerMask), split.outerImage.value(), *split.outerMask});
  }
  return measure(operands);
}

std::optional<Term> volumesForRegions(Term, const RegionSplit& split) {
  const auto volumesIn = [&split](Term mask) {
    return volumesOfRegions(split.slots, members(split.slots, split.map, mask));
  };
  if (!split.outerMask) return volumesIn(split.mask);
  const Term elsewhere =
      cellByCell(subtract, asColumn(volume(*split.outerMask), count(split.keys)), volumesIn(*split.outerMask));
  return filling(split.mask) == 0 ? elsewhere : cellByCell(add, elsewhere, volumesIn(split.mask));
}

std::vector<Term> boxesOfRegions(Term keys, Term map) {
  const Term slots = slotsOf(keys), voxels = members(slots, map, filledMask(map, true));
  std::vector<Term> ends;
  for (const Operator* const end : {&leastOfRegions, &greatestOfRegions}) {
    for (const double axis : {0.0, 1.0, 2.0})
      ends.push_back((*end)(slots, voxels, map.literal(0.0), map.literal(axis)));
  }
  return ends;
}

}  // namespace voxql::ops
