#include "runtime/saver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/voxel_types.hpp"

namespace voxql {
namespace {

/// In lanes, so that the compiler makes vector code of it.
template <typename Voxel>
std::pair<double, double> rangeOf(std::span<const Voxel> voxels) {
  using Limits = std::numeric_limits<Voxel>;
  constexpr std::size_t lanes = 32;
  std::array<Voxel, lanes> lows{}, highs{};
  lows.fill(Limits::has_infinity ? Limits::infinity() : Limits::max());
  highs.fill(Limits::has_infinity ? static_cast<Voxel>(-Limits::infinity()) : Limits::lowest());
  const auto take = [&](std::size_t lane, Voxel voxel) {
    lows[lane] = voxel < lows[lane] ? voxel : lows[lane];
    highs[lane] = voxel > highs[lane] ? voxel : highs[lane];
  };
  std::size_t at = 0;
  for (; at + lanes <= voxels.size(); at += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, voxels[at + lane]);
  }
  for (; at < voxels.size(); ++at) take(0, voxels[at]);
  const auto low = static_cast<double>(std::ranges::min(lows)), high = static_cast<double>(std::ranges::max(highs));
  return low <= high ? std::pair(low, high) : std::pair<double, double>(NAN, NAN);
}

}  // namespace

Saver::Written Saver::write(std::size_t index, const Image& image) const {
  const Goal& goal = program_.goals[index];
  const ValueKind kind = program_.graph[goal.node].type.kind;
  const auto [low, high] =
      withVoxelType(image.type(), [&image](auto zero) { return rangeOf(image.voxels<decltype(zero)>()); });
  const Save save{goal.label,
                  kind == ValueKind::mask    ? ImageKind::mask
                  : kind == ValueKind::image ? ImageKind::numbers
                                             : ImageKind::model,
                  low, high, goal.point};
  if (options_.write) return {save, options_.write(save, image)};
  try {
    return {save, writeImage(save.path, image)};
  } catch (const Error& error) {
    throw program_.errorAt(goal.origin, error.cause());
  }
}

void Saver::save(std::size_t goal, const Image& image) {
  if (options_.write) {
    written_[goal] = write(goal, image);
    return;
  }
  // Each pending file holds an image, so only a few may wait.
  while (pending_.size() >= std::min<std::size_t>(threadCount(), 8)) collectOldest();
  pending_.emplace_back(goal, [this, goal, image] { return write(goal, image); });
}

void Saver::collectOldest() {
  // This thread takes a file that nobody has begun, rather than wait.
  for (const auto& [goal, task] : pending_) {
    if (!pending_.front().second.isDone()) task.runUnlessBegun();
  }
  written_[pending_.front().first] = pending_.front().second.get();
  pending_.pop_front();
}

void Saver::finish(Report& report) {
  while (!pending_.empty()) collectOldest();
  for (const auto& [goal, written] : written_) {
    report.saves.push_back(written.save);
    report.warnings.insert(report.warnings.end(), written.warnings.begin(), written.warnings.end());
  }
}

}  // namespace voxql
