#include "bound_scan.hpp"

namespace voxql::test {
namespace {

Image scanAt(Grid grid, double left, unsigned seed) {
  grid.origin = {left, 1, 1};
  return std::get<Image>(boundScan(grid, seed).images.at("scan"));
}

Image seriesOf(std::size_t frames, const Grid& grid, unsigned seed) {
  const Image all = scanAt(Grid::plane(grid.voxelCount(), frames), 0, seed);
  Image series = Image::series(frames, grid, all.type());
  std::copy_n(all.data(), all.byteCount(), series.data());
  return series;
}

constexpr const char* acrossGrids = R"(
  let us = for f in frames(series) do intensity(f)
  let zones = resample(labels(atlas), scan)
  print "zones" for k in ids(zones) do volume(zones == k)
  print "moved" sum(resample(intensity(atlas), scan), tt)
  print "curve" for v in us do sum(v, u > level)
  print "mean" max(avg(us) + max(us))
  print "chosen" volume(if(max(us[1]) > level, [u > level, intensity(atlas) > level][1], u > 0))
  print "kept" volume(union(filter r in regions(u > level) do volume(r) > 3)))";

std::vector<Value> printedBy(Session& session, const RunOptions& options, int level) {
  std::vector<Value> values;
  for (Print& print : runOnScan(fmt::format("let level = {}{}", level, acrossGrids), options, session).prints) {
    values.push_back(std::move(print.value));
  }
  return values;
}

RunOptions threeInputs(const Grid& grid) {
  RunOptions options;
  options.images = {{"scan", scanAt(grid, 1, 1)},
                    {"atlas", scanAt(Grid::volume(20, 9, 7), 4.3, 2)},
                    {"series", seriesOf(3, grid, 3)}};
  return options;
}

}  // namespace

TEST_CASE("a session's cache sees a changed frame, a moved grid and a changed number") {
  const Grid grid = Grid::volume(37, 12, 9);
  RunOptions options = threeInputs(grid);
  Session caching;
  std::vector<Value> last;
  const auto checkChanged = [&](int level) {
    const std::vector<Value> fresh = printedBy(plainSession(), options, level);
    CHECK(fresh != last);
    for (int run = 0; run < 2; ++run) CHECK(printedBy(caching, options, level) == fresh);
    last = fresh;
  };
  checkChanged(70);
  checkChanged(80);
  std::get<Image>(options.images["series"]).voxels<std::int16_t>()[2 * grid.voxelCount() + 5] = 999;
  checkChanged(80);
  options.images["atlas"] = scanAt(Grid::volume(20, 9, 7), 25.6, 2);
  checkChanged(80);
  options.images["scan"] = scanAt(grid, 3, 1);
  checkChanged(80);
  for (const char* name : {"scan", "atlas", "series"})
    options.images[name] = caching.upload(std::get<Image>(options.images[name]));
  CHECK(printedBy(caching, options, 80) == last);
}

TEST_CASE("lists and grids give the same values under a memory limit, and with no rewrites") {
  RunOptions options = threeInputs(Grid::volume(64, 40, 30));
  const std::vector<Value> roomy = printedBy(plainSession(), options, 85);
  Session tight({.memoryLimit = 1'600'000, .cacheResults = false});
  CHECK(runOnScan(std::string("let level = 85") + acrossGrids, options, tight).stats.bytesSpilled > 0);
  CHECK(printedBy(tight, options, 85) == roomy);
  options.optimize = false;
  CHECK(printedBy(tight, options, 85) == roomy);
}

TEST_CASE("each point of a sweep has lists of its own length") {
  RunOptions options = boundScan();
  for (const char* count : {"2", "0", "3"}) options.points.push_back({.lets = {{"n", count}}});
  const Result result = runOnScan(R"(let n = 1 print "v" for k in range(n) do volume(x < (k + n)))", options);
  const std::vector<double> wanted[] = {{216, 324}, {}, {324, 432, 540}};
  for (std::size_t point = 0; point < 3; ++point) CHECK(result.prints.at(point).value == Value(wanted[point]));
}

TEST_CASE("the points of a sweep may load files on several grids, but not as their first") {
  RunOptions options;
  options.read = [](const std::filesystem::path& path) {
    return LoadedImage{scanAt(Grid::plane(std::stoul(path.filename()), 2), 1, 1)};
  };
  for (const char* width : {"4", "5"}) options.points.push_back({.settings = {{"WIDTH", width}}});
  const std::string uses = R"( print "v" volume(intensity(m) >= 0) + volume(tt))";
  const Result result = plainSession().run(R"(load first = "50" load m = "$WIDTH")" + uses, options);
  CHECK(result.prints.at(0).value == Value(108.0));
  CHECK(result.prints.at(1).value == Value(110.0));
  CHECK_THROWS_WITH_AS(plainSession().run(R"(load m = "$WIDTH")" + uses, options), doctest::Contains("first load"),
                       Error);
}

}  // namespace voxql::test
