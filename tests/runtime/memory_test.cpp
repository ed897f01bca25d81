#include "bound_scan.hpp"

namespace voxql::test {
namespace {

/// Each map is read after all ten have been, so no order of steps can free one early.
std::string tenMapsAtOnce() {
  std::string text, peaks = "0";
  for (int map = 0; map < 10; ++map) {
    text += fmt::format("let d{} = dt(u >. {})\n", map, 40 + 5 * map);
    peaks = fmt::format("max(d{}) .+. {}", map, peaks);
  }
  for (int map = 0; map < 10; ++map) text += fmt::format("print \"{0}\" volume((d{0} *. 20) >. {1})\n", map, peaks);
  return text;
}

}  // namespace

TEST_CASE("past the memory limit, results are spilled and the values stay the same") {
  const RunOptions options = boundScan(Grid::volume(64, 40, 30));
  constexpr std::uint64_t limit = 2 << 20;
  Session tight({.memoryLimit = limit, .cacheResults = false});
  const Result roomy = runOnScan(tenMapsAtOnce(), options), spilled = runOnScan(tenMapsAtOnce(), options, tight);
  CHECK(roomy.stats.peakDeviceBytes > limit);
  CHECK(spilled.stats.peakDeviceBytes <= limit);
  CHECK(spilled.stats.bytesSpilled > 0);
  CHECK(roomy.number("9") > 0);
  for (const Print& print : roomy.prints) CHECK(spilled.number(print.label) == roomy.number(print.label));
}

TEST_CASE("an operator that cannot fit says what it needs, and the session goes on") {
  const RunOptions options = boundScan(Grid::volume(64, 40, 30));
  Session tight({.memoryLimit = 250 << 10, .cacheResults = false});
  CHECK_THROWS_WITH_AS(runOnScan(R"(print "d" max(dt(u >. 50)))", options, tight),
                       doctest::Contains("dt: needs at least"), Error);
  CHECK(runOnScan(R"(print "n" volume(u >. -1))", options, tight).number("n") == 64 * 40 * 30);
}

TEST_CASE("the order of a sweep's points changes neither its memory nor its values") {
  const auto sweep = [](bool floorVariesFastest) {
    RunOptions options = boundScan();
    for (int point = 0; point < 40; ++point) {
      const int floor = floorVariesFastest ? point % 20 : point / 2,
                level = floorVariesFastest ? point / 20 : point % 2;
      options.points.push_back({.settings = {{"POINT", fmt::format("{} {}", floor, level)}},
                                .lets = {{"low", std::to_string(50 + floor)}, {"level", std::to_string(level)}}});
    }
    Session session({.cacheResults = false});
    return runOnScan(R"(let low = 0 let level = 0 print "$POINT" volume(maxvol(dt(u >. low) >. level)))", options,
                     session);
  };
  const Result one = sweep(false), other = sweep(true);
  CHECK(other.stats.peakDeviceBytes == one.stats.peakDeviceBytes);
  for (const Print& print : one.prints) CHECK(other.number(print.label) == one.number(print.label));
}

TEST_CASE("a long chain holds no more memory than a short one") {
  const auto peakOf = [](int rounds) {
    std::string text = "let a = u >. 50\n";
    for (int round = 0; round < rounds; ++round) text += "let a = maxvol(!a)\n";
    Session session({.cacheResults = false});
    return runOnScan(text + R"(print "n" volume(a))", boundScan(), session).stats.peakDeviceBytes;
  };
  CHECK(peakOf(200) == peakOf(4));
}

}  // namespace voxql::test
