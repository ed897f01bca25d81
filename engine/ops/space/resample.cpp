#include <fmt/format.h>

#include "ops/leaves.hpp"

namespace voxql::ops {
namespace {

/// A row of the map from the result's indices to the operand's, in units of 2^-32. Whole numbers give the same places
/// on every device.
using FixedRow = std::array<std::int64_t, 4>;

std::array<FixedRow, 3> fixedMap(const PlacedGrid& from, const PlacedGrid& to) {
  const Affine map = from.place.value().inverse().after(to.place.value());
  std::array<FixedRow, 3> fixed{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      const double length = column < 3 ? static_cast<double>(to.size[column] - 1) : 1;
      double factor = length == 0 ? 0 : map.rows[row][column];
      // Files hold places in float32. Where grids are meant to line up, this takes out what that adds.
      if (std::abs(factor - std::round(factor)) * length < 1e-4) factor = std::round(factor);
      // A row of the result is padded to 32 voxels.
      if (!(std::abs(factor) * (column == 0 ? length + 32 : length) < 0x1p28)) {
        throw ArgumentError(fmt::format("the grids of {} and {} lie too far apart, or one has axes that span no volume",
                                        from.source, to.source));
      }
      fixed[row][column] = std::llround(factor * 0x1p32);
    }
  }
  return fixed;
}

const Operator sample{
    .names = "resample",
    .signature = "(p: mask|image|labels) -> any",
    .topic = Topic::internal,
    .help = "p on the grid that the payload names.",
    .kindFrom = 0,
    .lower = [](const Call& call) -> Field {
      const Operand& source = call[0];
      const auto [alongX, alongY, alongZ] = fixedMap(*source.grid, call.grid);
      const ValueKind kind = call.result.kind;
      const std::string defines = kind == ValueKind::image  ? "-DLINEAR " + voxelDefine(source.storage)
                                  : kind == ValueKind::mask ? "-DMASK"
                                                            : "-DLABELS";
      const Buffer out = call.queue.allocate(call.layout.bytesOf(call.result));
      call.launchOver({"space/resample", "resample", defines}, call.layout.octets(),
                      {call.layout, Layout(*source.grid), alongX, alongY, alongZ, source.buffer, out});
      return {out, call.result.storage};
    },
};

Term ontoGrid(Term term) {
  const Term source = term[0], like = term[1];
  for (const Term side : {source, like}) {
    if (side.is(input)) frameNumberOf(side);
    if (!side.grid().place)
      throw ArgumentError(fmt::format("the grid of {} has no place in space", side.grid().source));
  }
  const GridId target = like.node().type.grid;
  if (source.node().type.grid == target) return source;
  if (source.kind() != ValueKind::model) return term.make(sample, TargetGrid{target}, {source.id});
  std::vector<Term> channels = channelsOf(source);
  for (Term& each : channels) each = term.make(sample, TargetGrid{target}, {each.id});
  return withChannels(source, channels);
}

}  // namespace

const Operator resample{
    .names = "resample",
    .signature = "(p: mask|image|labels|model, like: mask|image|labels|model) -> mask|image|labels|model",
    .topic = Topic::space,
    .help = "p on the grid of like: masks and label maps by the nearest voxel, the others linearly, and 0 outside p.",
    .kindFrom = 0,
    .spansGrids = true,
    .lower = expansion(ontoGrid),
};

}  // namespace voxql::ops
