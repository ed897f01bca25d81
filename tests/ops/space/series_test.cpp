#include "ops/trial.hpp"
#include "support/text.hpp"

namespace voxql::test {

TEST_CASE("each frame of a series, and each channel of a frame, can be read") {
  constexpr std::size_t frames = 3, channels = 5;
  for (const Grid& grid : awkwardGrids()) {
    const std::size_t count = grid.voxelCount();
    const Voxels all = randomLevels(Grid::plane(count, frames * channels), 0, 999, 1);
    const auto part = [&](std::size_t frame, std::size_t channel) {
      return byIndex(grid, [&](std::size_t i) { return all[(frame * count + i) * channels + channel]; });
    };
    Trial trial(grid);
    trial.bindImage("m", imageFrom(grid, all, VoxelType::int16, channels));
    trial.expectList("for f in frames(m) do length(channels(f))", {channels, channels, channels});
    trial.expect("channels(frames(m)[2])[3]", part(2, 3));
    Voxels lastChannels;
    for (std::size_t frame = 0; frame < frames; ++frame) std::ranges::copy(part(frame, 4), back_inserter(lastChannels));
    trial.expect("for f in frames(m) do channels(f)[4]", lastChannels);
    trial.expect("frames(m)", all);
    trial.run();
  }
}

TEST_CASE("any other model is a series of one, and a made model has channels too") {
  Trial trial(Grid::plane(2, 1));
  trial.bind("u", {3, 4});
  trial.expectList("for f in frames(uModel) do max(intensity(f))", {4});
  trial.expectList("for c in channels(rgb(u, x, y)) do max(c)", {4, 1, 0});
  trial.run();
  checkHolds(trial.failureOf("max(intensity(frames(uModel)[1]))"), "the index is 1");
}

TEST_CASE("only frames takes a series, and only channels takes a model whose channels are no colours") {
  Grid grid = Grid::plane(2, 1);
  grid.origin = {1, 2, 3};
  Trial trial(grid);
  trial.bindImage("m", imageFrom(grid, {1, 2, 3, 4}, VoxelType::uint8));
  for (const char* use : {"intensity(m)", "red(m)", "alpha(m)", "labels(m)", "channels(m)[0]", "resample(x, m)",
                          "intensity(resample(m, x))"}) {
    const std::string message = trial.failureOf(fmt::format("max({})", use));
    checkHolds(message, "the image m is a time series of 2 frames; frames(m)");
  }
  trial.bindImage("stains", imageFrom(grid, Voxels(6), VoxelType::uint8, 3).withNotes({.hasColours = false}));
  checkHolds(trial.failureOf("max(intensity(stains))"), "are not colours; channels(m)");
}

TEST_CASE("a mean over a long series takes the device memory of a few frames") {
  const Grid grid = smallOnly() ? Grid::volume(32, 2, 2) : Grid::volume(32, 16, 8);
  const auto peakOf = [&](std::size_t frames) {
    const Voxels all = randomLevels(Grid::plane(grid.voxelCount(), frames), 0, 30'000, 2);
    Session session(testSessionOptions());
    Trial trial(grid, session);
    trial.bindImage("m", imageFrom(grid, all, VoxelType::int16));
    trial.expect("avg(for f in frames(m) do intensity(f))", byIndex(grid, [&](std::size_t i) {
                   double total = 0;
                   for (std::size_t frame = 0; frame < frames; ++frame) total += all[frame * grid.voxelCount() + i];
                   return total / static_cast<double>(frames);
                 }));
    return trial.run().stats.peakDeviceBytes;
  };
  CHECK(peakOf(smallOnly() ? 20 : 1000) <= peakOf(4));
}

}  // namespace voxql::test
