#include "core/limits.hpp"
#include "ops/leaves.hpp"

namespace voxql::ops {
namespace {

static_assert((2 * limits::medianRadius + 1) * (2 * limits::medianRadius + 1) < 1 << 15,
              "kernels/filters/median_search.cl counts a box's slice in 16 bits");

void medianByNetwork(const Call& call, const Field& image, const Buffer& out) {
  const Layout& layout = call.layout;
  // A longer strip sorts fewer rows twice; a shorter one gives a GPU more work-items.
  const std::uint32_t stripRows = call.queue.capabilities().cpuShape ? 32 : 16;
  const std::size_t strips = std::size_t{(layout.height + stripRows - 1) / stripRows} * layout.depth;
  const std::string defines = voxelDefine(image.storage) + (layout.depth > 1 ? " -DVOLUME" : "");
  call.launchOver({"filters/median_network", "median_network", defines}, strips * ((layout.width + 1) / 2),
                  {layout, image.buffer, stripRows, out});
}

void medianBySearch(const Call& call, const Field& image, std::uint32_t radius, const Buffer& out) {
  const Layout& layout = call.layout;
  const std::uint32_t margin = (radius + 15) / 16 * 16;
  const std::size_t wideVoxels = layout.paddedVoxels() + layout.rows() * 2 * margin;
  const Buffer wide = call.queue.allocate(wideVoxels * (image.storage == Storage::float32 ? 4 : 2));
  const Kernel widen{"filters/median_search", "median_widen", voxelDefine(image.storage)};
  call.launchOver(widen, wideVoxels / 2, {layout, image.buffer, margin, wide});
  // One pass over the box for each bit of a voxel.
  const std::uint64_t side = 2 * radius + 1;
  const std::uint64_t box =
      side * std::min<std::uint64_t>(side, layout.height) * std::min<std::uint64_t>(side, layout.depth);
  const Workload work{layout.paddedVoxels() / (call.queue.capabilities().cpuShape ? 16 : 2),
                      box * 8 * sizeOf(image.storage)};
  call.launchInParts(widen.named("median_search"), work, {layout, wide, margin, radius, out});
}

}  // namespace

const Operator median{
    .names = "median",
    .signature = "(u: image, radius: number) -> image",
    .topic = Topic::filters,
    .help = "The median of the box.",
    .rules = {{"radius", mustBe::whole, limits::medianRadius}},
    .keepsStorage = true,
    .locality = {.reach = radiusInSteps},
    .lower = [](const Call& call) -> Field {
      const Field& image = call[0];
      const auto radius = static_cast<std::uint32_t>(call[1].value);
      if (radius == 0) return image;
      Field result{call.newImage(image.storage), image.storage};
      if (radius == 1) {
        medianByNetwork(call, image, result.buffer);
      } else {
        medianBySearch(call, image, radius, result.buffer);
      }
      return result;
    },
};

const Operator medianOfChannels{
    .names = "median",
    .signature = "(m: model, radius: number) -> model",
    .topic = Topic::filters,
    .help = "The median of the box, in each channel.",
    .rules = median.rules,
    .lower = expansion([](Term term) {
      std::vector<Term> channels = channelsOf(term[0]);
      for (Term& each : channels) each = median(each, term[1]);
      return withChannels(term[0], channels);
    }),
};

}  // namespace voxql::ops