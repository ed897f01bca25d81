// Shortest paths through a mask; see kernels/distance/geodesic.cl.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "ops/distance/metric.hpp"
#include "ops/statistics/statistics.hpp"

namespace voxql::ops {
namespace {

/// `Steps` of the kernel, in units of a power of two. The longest has 31 bits, so the shortest keeps at least 13.
struct StepLengths {
  explicit StepLengths(const Grid& grid) {
    std::array<double, 8> mm{};
    const std::span moves = std::span(mm).first(std::size_t{1} << grid.dimension);
    for (std::size_t axes = 1; axes < moves.size(); ++axes) {
      const auto along = [&](std::size_t axis) { return (axes >> axis & 1) != 0 ? grid.spacing[axis] : 0; };
      mm[axes] = std::sqrt(along(0) * along(0) + along(1) * along(1) + along(2) * along(2));
    }
    const double ratio = moves.back() / std::ranges::min(moves.subspan(1));
    if (!(ratio <= limits::stepRatio)) {
      throw ArgumentError(fmt::format("a voxel's diagonal is {:.6g} times its shortest side, past the limit of {}",
                                      ratio, limits::stepRatio));
    }
    unit = std::ldexp(1, std::ilogb(moves.back()) - 30);
    std::ranges::transform(mm, lengths.begin(),
                           [this](double step) { return static_cast<std::uint32_t>(std::llround(step / unit)); });
  }

  std::array<std::uint32_t, 8> lengths{};
  double unit = 0;
};

/// From the seeds of the first operand through the mask of the second.
class PathSearch {
 public:
  /// `labels` is for the seeds' labels to spread in, if they have any.
  PathSearch(const Call& call, const Buffer& labels) : call_(call), labels_(labels) {
    call.launchOver(kernel_, call.layout.octets(),
                    {call.layout, call[0].buffer, call[1].buffer, lengths_, labels, state_});
    constexpr std::uint64_t quickRounds = 256, parts = 100;
    while (!isSettled_ && rounds_ < quickRounds) advance();
    if (isSettled_) return;
    // The rounds that are left cannot be foreseen, so progress goes by the share of the mask that has been reached.
    std::uint32_t voxels = 0;
    call.queue.read(prefixSums(call, call[1].buffer, call.layout.words, Summed::setBits),
                    std::as_writable_bytes(std::span(&voxels, 1)), call.layout.maskBytes());
    call.queue.inParts(parts, [&](Part part) {
      while (!isSettled_ && (part.to == Part::whole || reached_ < Part{0, part.to}.of(voxels))) advance();
    });
  }

  Buffer lengthsInMm() const {
    Buffer out = call_.newImage();
    call_.launchOver(kernel_.named("lengths_in_mm"), call_.layout.octets(),
                     {call_.layout, lengths_, steps_.unit, Metric::far, out});
    return out;
  }

 private:
  /// A round has a launch for each colour. The longer a search has taken, the less often the host waits for it.
  void advance() {
    const std::size_t groups = call_.queue.groupsFor(tilesOfAColour_ * call_.queue.capabilities().group);
    for (const std::uint64_t end = rounds_ + 1 + std::min<std::uint64_t>(rounds_ / 16, 64); rounds_ < end; ++rounds_) {
      for (std::uint32_t colour = 0; colour < colours_; ++colour) {
        call_.queue.launch(kernel_.named("settle_tiles"), groups,
                           {call_.layout, steps_.lengths, colour, lengths_, labels_, state_});
      }
    }
    const std::vector<std::uint32_t> counts = readWords(call_.queue, state_, countWords);
    isSettled_ = std::exchange(tilesChanged_, counts[0]) == counts[0];
    reached_ = counts[1];
  }

  std::size_t pairsAlong(std::size_t axis) const { return (call_.grid.size[axis] + 2 * side_ - 1) / (2 * side_); }

  static constexpr std::size_t countWords = 2;
  const Call& call_;
  Buffer labels_;
  StepLengths steps_{call_.grid};
  std::size_t side_ = call_.grid.dimension == 2 ? 32 : 8;
  std::uint32_t colours_ = 1U << call_.grid.dimension;
  std::size_t tilesOfAColour_ = pairsAlong(0) * pairsAlong(1) * pairsAlong(2);
  Kernel kernel_{"distance/geodesic", "start_paths",
                 fmt::format("-DDIMENSION={} -DSIDE={} -DLABELLED={}", call_.grid.dimension, side_, labels_ ? 1 : 0)};
  Buffer lengths_ = call_.queue.allocate(sizeof(std::int64_t) * call_.layout.paddedVoxels());
  Buffer state_ = newFilled(call_.queue, countWords + colours_ * tilesOfAColour_);
  std::uint64_t rounds_ = 0;
  std::uint32_t tilesChanged_ = 0, reached_ = 0;
  bool isSettled_ = false;
};

}  // namespace

const Operator geodesic{
    .names = "geodesic",
    .signature = "(a: mask, via: mask) -> image",
    .topic = Topic::distances,
    .help =
        "The length of the shortest path from a, by steps to neighbours in via; 0 in a. It is within 1e-4 of its "
        "value.",
    .isNeverNegative = true,
    .lower = [](const Call& call) { return Field{PathSearch(call, {}).lengthsInMm()}; },
};

const Operator zones{
    .names = "zones",
    .signature = "(L: labels, via: mask) -> labels",
    .topic = Topic::distances,
    .help =
        "The label of the region that is nearest by geodesic, the least where several are, or 0 where none has a path.",
    .lower = [](const Call& call) -> Field {
      const Buffer labels = call.newImage(Storage::uint32);
      const PathSearch search(call, labels);
      return {labels, Storage::uint32};
    },
};

}  // namespace voxql::ops
