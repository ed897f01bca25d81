#include <algorithm>

#include "ops/distance/distance.hpp"
#include "ops/distance/metric.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

constexpr std::uint32_t longestHalfChord = 32;
// A dilation's cost grows with its chords and a transform's does not.
constexpr std::size_t mostChords = 900;
// Shortcuts cost two more launches, so small balls go without.
constexpr std::size_t manyChords = 120;

/// An int4 of kernels/distance/ball.cl.
struct Chord {
  std::uint32_t rowOffset, sliceOffset, widening, halfLength;
};

/// A quarter of the ball's chords along x, longest first, at every `stride`th row and slice. None if the ball is too
/// large for a dilation of bits.
std::vector<Chord> chordsOf(const Layout& layout, const Metric& metric, std::uint64_t square,
                            std::uint32_t stride = 1) {
  if (metric.reach(0, square) > longestHalfChord) return {};
  std::vector<Chord> chords;
  for (std::uint32_t z = 0; z <= metric.reach(2, square); z += stride) {
    const std::uint64_t inSlice = square - metric.weights[2] * z * z;
    const std::uint32_t lastY = metric.reach(1, inSlice);
    if (chords.size() + lastY >= mostChords) return {};
    for (std::uint32_t y = 0; y <= lastY; y += stride) {
      chords.push_back({y * layout.rowWords, z * layout.rowWords * layout.height, 0,
                        metric.reach(0, inSlice - metric.weights[1] * y * y)});
    }
  }
  std::ranges::stable_sort(chords, std::greater(), &Chord::halfLength);
  for (std::size_t index = 0; index < chords.size(); ++index) {
    chords[index].widening = chords[index].halfLength - (index + 1 < chords.size() ? chords[index + 1].halfLength : 0);
  }
  return chords;
}

/// `Shortcuts` of kernels/distance/ball.cl, with its buffers.
struct Shortcuts {
  std::array<std::uint32_t, 3> fields{};
  Buffer bands, covered;
};

std::uint32_t flipOf(const Call& call) { return call.negated ? ~0U : 0U; }

Buffer dilateBits(const Call& call, std::vector<Chord> chords, const Shortcuts& shortcuts = {}) {
  const Layout& layout = call.layout;
  const Capabilities& device = call.queue.capabilities();
  const std::size_t pieces = device.cpuShape ? (layout.rowWords + 7) / 8 * layout.rows() : layout.words;
  const std::size_t piecesEach = (device.cpuShape ? 64 : device.group) - 2;
  if (!device.cpuShape) chords.resize((chords.size() + 1) / 2 * 2);
  const Buffer table = call.queue.constant(std::as_bytes(std::span(chords)));
  Buffer out = call.newMask();
  call.queue.launch({"distance/ball", "dilate_by_ball"}, (pieces + piecesEach - 1) / piecesEach,
                    {layout, call[0].buffer, flipOf(call), table, static_cast<std::uint32_t>(chords.size()),
                     shortcuts.fields, shortcuts.bands, shortcuts.covered, out});
  return out;
}

/// A few of the chords already cover most of what all of them do.
Shortcuts findShortcuts(const Call& call, const Metric& metric, std::uint64_t square) {
  const Buffer bands = call.queue.allocate(sizeof(std::uint64_t) * call.layout.depth);
  call.queue.launch({"distance/ball", "find_bands"}, call.layout.depth,
                    {call.layout, call[0].buffer, flipOf(call), bands});
  const std::uint32_t reachY = metric.reach(1, square), reachZ = metric.reach(2, square);
  const std::uint32_t stride = std::max(reachY, reachZ) / 3;
  return {{1, reachY, reachZ}, bands, dilateBits(call, chordsOf(call.layout, metric, square, stride))};
}

/// With a ball of one voxel, a dilation just negates where it is asked to.
Buffer operandOf(const Call& call) { return call.negated ? dilateBits(call, {Chord{}}) : call[0].buffer; }

Field dilateByBall(const Call& call) {
  const float furthest = furthestWithin(call[1].value, &call.op == &openBall);
  if (!(furthest >= 0)) return {newFilled(call.queue, call.layout.words)};

  const Metric metric(call.grid);
  const std::uint64_t square = metric.squareWithin(furthest);
  // A radius that reaches `far` takes in the whole image even around nothing, which no dilation does.
  const std::vector<Chord> chords =
      furthest < Metric::far ? chordsOf(call.layout, metric, square) : std::vector<Chord>();
  if (chords.size() >= manyChords) return {dilateBits(call, chords, findShortcuts(call, metric, square))};
  if (!chords.empty()) return {dilateBits(call, chords)};

  const Buffer distances = distanceTransform(call, {.sites = operandOf(call), .cutoff = square});
  const Buffer out = call.newMask();
  call.launchOver({"distance/near_enough", "keep_near_enough"}, call.layout.octets(),
                  {call.layout, distances, furthest, out});
  return {out};
}

std::optional<Reach> reachOfBall(Term term) {
  const auto radius = static_cast<float>(term[1].constant().value_or(0));
  return radius > 0 && radius < Metric::far ? std::optional(Reach{.millimetres = radius}) : std::nullopt;
}

Term simplifyBall(Term term) { return term[0].is(fillMask) && reachOfBall(term) ? term[0] : term; }

}  // namespace

const Operator closedBall{
    .names = "closedBall",
    .signature = "(a: mask, radius: number) -> mask",
    .topic = Topic::internal,
    .help = "pdt(a) <= radius.",
    .rules = {{"radius", mustBe::anything}},
    .takesNegation = true,
    .simplify = simplifyBall,
    .locality = {.reach = reachOfBall},
    .lower = dilateByBall,
};

const Operator openBall{
    .names = "openBall",
    .signature = "(a: mask, radius: number) -> mask",
    .topic = Topic::internal,
    .help = "pdt(a) < radius.",
    .rules = {{"radius", mustBe::anything}},
    .takesNegation = true,
    .simplify = simplifyBall,
    .locality = {.reach = reachOfBall},
    .lower = dilateByBall,
};

}  // namespace voxql::ops
