#include <algorithm>

#include "ops/distance/distance.hpp"
#include "ops/distance/metric.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {
namespace {

constexpr std::uint32_t longestHalfChord = 32;
// Shortcuts cost two more launches, so small balls go without.
constexpr std::size_t manyChords = 60;
// A stack of more masks is larger than the transform's image.
constexpr std::uint32_t mostLevels = 32;
// A dilation's cost grows with its chords and a transform's does not.
constexpr std::size_t mostChords = 1500;

/// An int4 of kernels/distance/ball.cl.
struct Chord {
  std::uint32_t rowOffset, sliceOffset, widening, halfLength;
};

/// A quarter of the ball's chords along x, longest first, at every `stride`th row and slice. None if they are too
/// many. A stack needs only the last of those along z that are equally long.
std::vector<Chord> chordsOf(const Layout& layout, const Metric& metric, std::uint64_t square, bool forStack,
                            std::uint32_t stride = 1) {
  std::vector<Chord> chords;
  for (std::uint32_t y = 0; y <= metric.reach(1, square); y += stride) {
    const std::uint64_t inRow = square - metric.weights[1] * y * y;
    for (std::uint32_t z = 0; z <= metric.reach(2, inRow); z += stride) {
      const std::uint32_t halfLength = metric.reach(0, inRow - metric.weights[2] * z * z);
      if (forStack && z > 0 && chords.back().halfLength == halfLength) chords.pop_back();
      if (chords.size() == mostChords) return {};
      chords.push_back(
          {y * layout.rowWords, z * (forStack ? layout.words : layout.rowWords * layout.height), 0, halfLength});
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
  std::uint32_t levels = 0, reachY = 0;
  Buffer stack, covered;
};

std::uint32_t flipOf(const Call& call) { return call.negated ? ~0U : 0U; }

Buffer dilateBits(const Call& call, std::vector<Chord> chords, const Shortcuts& shortcuts = {}) {
  const Layout& layout = call.layout;
  const Capabilities& device = call.queue.capabilities();
  const std::size_t pieces = device.cpuShape ? (layout.rowWords + 7) / 8 * layout.rows() : layout.words;
  const std::size_t piecesEach = (device.cpuShape ? 64 : 256) - 2;
  const std::size_t batch = device.cpuShape ? 1 : 4;
  chords.resize((chords.size() + batch - 1) / batch * batch);
  const Buffer table = call.queue.constant(std::as_bytes(std::span(chords)));
  Buffer out = call.newMask();
  call.queue.launch(
      {"distance/ball", "dilate_by_ball"}, (pieces + piecesEach - 1) / piecesEach,
      {layout, shortcuts.stack ? shortcuts.stack : call[0].buffer, flipOf(call), table,
       static_cast<std::uint32_t>(chords.size()),
       std::array{shortcuts.levels, shortcuts.covered ? 1U : 0U, shortcuts.reachY}, shortcuts.covered, out});
  return out;
}

/// Empty if the ball is too large for a dilation of bits.
Buffer dilateBitsWithin(const Call& call, const Metric& metric, std::uint64_t square) {
  const Layout& layout = call.layout;
  if (metric.reach(0, square) > longestHalfChord) return {};
  const std::vector<Chord> plain = chordsOf(layout, metric, square, false);
  if (!plain.empty() && plain.size() < manyChords) return dilateBits(call, plain);
  Shortcuts shortcuts{metric.reach(2, square) + 1, metric.reach(1, square)};
  const std::vector<Chord> chords = chordsOf(layout, metric, square, true);
  if (shortcuts.levels > mostLevels || chords.empty()) return {};
  shortcuts.stack = call.queue.allocate(shortcuts.levels * layout.maskBytes());
  call.launchOver({"distance/ball", "stack_slices"}, layout.words,
                  {layout, call[0].buffer, flipOf(call), shortcuts.levels, shortcuts.stack});
  // A few of the chords already cover most of what all of them do.
  const std::uint32_t stride = std::max(shortcuts.reachY, shortcuts.levels) / 4 + 1;
  shortcuts.covered = dilateBits(call, chordsOf(layout, metric, square, true, stride), shortcuts);
  return dilateBits(call, chords, shortcuts);
}

/// With a ball of one voxel, a dilation just negates where it is asked to.
Buffer operandOf(const Call& call) { return call.negated ? dilateBits(call, {Chord{}}) : call[0].buffer; }

Field dilateByBall(const Call& call) {
  const float furthest = furthestWithin(call[1].value, &call.op == &openBall);
  if (!(furthest >= 0)) return {newFilled(call.queue, call.layout.words)};

  const Metric metric(call.grid);
  const std::uint64_t square = metric.squareWithin(furthest);
  // A radius that reaches `far` takes in the whole image even around nothing, which no dilation does.
  if (Buffer out = furthest < Metric::far ? dilateBitsWithin(call, metric, square) : Buffer()) return {out};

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
