// VOXQL_FORMULAS=N draws N specifications in place of the few that CI has time to compile.
#include <cstdlib>
#include <map>
#include <set>

#include "bound_scan.hpp"
#include "report/value_text.hpp"

namespace voxql::test {
namespace {

using BodyPatterns = std::map<char, std::vector<std::string>>;

/// R is a mask that reads the region, A any mask, U a number image and K a number. The first few of each are leaves.
const BodyPatterns voxelwiseBodies{
    {'R', {"r", "r", "r", "R & A", "R & A", "R \\ A", "R | A", "!R", "xor(R, A)", "R & (U > K)", "mask(U, R) > 40"}},
    {'A', {"dark", "border", "r", "U > 50", "A | A", "!A", "other == k"}},
    {'U', {"u", "odd", "y", "U + U", "mask(U, R)", "U * 0.37", "U - K", "overlayB(R, U, U)"}},
    {'K', {"k", "45", "volume(r)", "avg(u, r)", "K / 2"}},
    {'P',
     {"volume(R)", "sum(U, R)", "avg(U, R)", "std(U, R)", "min(U, R)", "max(U, R)", "median(U, R)",
      "quantile(U, R, 0.83)", "max(mask(U, R))", "centroid(R)[1]", "diameter(R)", "dice(R, A)"}}};

const BodyPatterns widerBodies{
    {'R',
     {"r", "r", "r", "near(R)", "near(R, 6)", "interior(R)", "dilate(R, 2.6)", "erode(R, 1.3)", "!R", "R & A", "R \\ R",
      "R | A", "through(R, A)", "through(A, R)", "maxvol(R)", "fillHoles(R)", "dt(R) < -1", "argmax(U, R)",
      "R & (U > K)"}},
    {'A', {"dark", "border", "r", "U > 50", "near(A)", "erode(A | r, 2)", "near(other == k)"}},
    {'U',
     {"u", "odd", "x", "pdt(R)", "dt(R)", "lcc(R)", "componentVolume(R)", "neighbours(R)", "maxFilter(U * K, 2)",
      "median(mask(U, R), 1)", "percentiles(U, R, 0.5)"}},
    {'K', {"k", "45", "volume(r)", "avg(u, R)"}},
    {'P',
     {"volume(R)", "avg(U, R)", "std(U, R)", "max(U, R)", "median(U, R)", "components(R)", "hausdorff(R, R, 90)",
      "diameter(R)", "centroid(R)[0]", "histogram(U, R, 0, 90, 3)[1]"}}};

std::string drawBody(const BodyPatterns& patterns, char type, int depth, std::mt19937& random) {
  const std::vector<std::string>& choices = patterns.at(type);
  const std::string& pattern = choices[random() % (depth > 0 ? choices.size() : 3)];
  std::string text;
  for (const char letter : pattern) {
    const bool insideName = !text.empty() && std::islower(text.back()) != 0;
    text += insideName || !patterns.contains(letter) ? std::string{letter}
                                                     : '(' + drawBody(patterns, letter, depth - 1, random) + ')';
  }
  return text;
}

/// Blocks of some hundred voxels, ragged and apart, some of them at the edges and some in two pieces.
constexpr std::string_view twoMaps = R"(
    let dark = u < 30
    let odd = overlayB(u > 97, u * 0.001, constant(0 / 0))
    let block = 1 + floor(x / 37) + (3 * floor(y / 13)) + (12 * floor(z / 11))
    let map = labels(mask(min(block, 17), (u > 62) & (abs(z - 9) != 2)))
    let other = labels(mask(block, u > 55))
    let keys = [3, 1, 8, 17, 8, 99, 2.5, 13]
    )";

std::string loopsOver(const std::string& region, const std::vector<std::string>& bodies, const std::string& mask) {
  const auto loop = [&region](const std::string& body) {
    return fmt::format("(for k in keys do let r = {} in {})", region, body);
  };
  std::string text(twoMaps);
  for (const std::string& body : bodies) text += fmt::format("print \"{}\" {}\n", body, loop(body));
  return text + fmt::format("let painted = paint({0}, range(8)) let joined = union({0})\n", loop(mask));
}

std::string planOf(const std::string& text) {
  return plainSession().plan({"let u = intensity(scan)\n" + text}, boundScan());
}

}  // namespace

TEST_CASE("random loop bodies give the same bits together, on windows and the plain way") {
  const char* const asked = std::getenv("VOXQL_FORMULAS");
  Session caching;
  for (unsigned seed = 0; seed < (asked == nullptr ? 4 : std::stoul(asked)); ++seed) {
    Grid grid = seed % 3 == 2 ? Grid::plane(101, 70) : Grid::volume(101, 47, 23);
    if (seed % 4 >= 2) grid.spacing = {0.7F, 1.2F, 2};
    RunOptions options = boundScan<float>(grid, seed);
    options.want = {"painted", "joined"};
    std::mt19937 random(seed);
    const BodyPatterns& patterns = seed % 2 == 0 ? voxelwiseBodies : widerBodies;
    std::set<std::string> drawn;
    while (drawn.size() < 4) drawn.insert(drawBody(patterns, 'P', 3, random));
    const std::vector bodies(drawn.begin(), drawn.end());
    const std::string mask = drawBody(patterns, 'R', 2, random);
    CAPTURE(seed);
    CAPTURE(mask);

    options.optimize = false;
    const Result plain = runOnScan(loopsOver("map == k", bodies, mask), options);
    options.optimize = true;
    // The second is the same region, but not voxel by voxel.
    for (const std::string region : {"map == k", "through(near(map == k), map == k)"}) {
      CAPTURE(region);
      const Result fast = runOnScan(loopsOver(region, bodies, mask), options, caching);
      for (const std::string& name : options.want)
        CHECK_MESSAGE(sameVoxels(fast.images.at(name), plain.images.at(name)), name);
      for (const Print& print : plain.prints)
        CHECK_MESSAGE(exactText(fast.value(print.label)) == exactText(print.value), print.label);
    }
  }
}

TEST_CASE("a plan says which way each loop goes") {
  const auto wayOf = [](const std::string& loop) {
    const std::string plan = planOf("let rs = regions(u > 70) print \"t\" " + loop);
    const std::size_t first = plan.find("\nloops\n");
    return plan.substr(first + 7, plan.find("\nsteps\n") - first - 7);
  };
  const std::string together = "  line 2: all regions together";
  for (const char* const body :
       {"{\"n\" volume(r), \"x\" centroid(r)[0], \"d\" diameter(r)}", "std(u * u, r & (u > median(u, r)))",
        "max(mask(u, r))", "jaccard(r, u > 80)", "quantile(u, !r, 0.1)", "for t in [1, 2] do volume(r & (u > t))"}) {
    CAPTURE(body);
    CHECK(wayOf(std::string("for r in rs do ") + body).ends_with(together));
  }
  CHECK(wayOf("for i in range(length(rs)) do volume(rs[i])") == together);
  CHECK(wayOf("volume(union(rs))") == together);
  CHECK(wayOf("for r in rs do avg(u, dilate(r, 3) \\ r)").starts_with("  line 2: each region in its bounding box"));
  CHECK(wayOf("for t in [1, 2] do volume(near(u > t))") == "  line 2: each turn on the whole grid");
}

TEST_CASE("the launches of a table, a filter and a painting do not depend on the number of regions") {
  const auto runWith = [](int level) {
    RunOptions options = boundScan(Grid::volume(64, 40, 12));
    options.want = {"kept", "painted", "numbered"};
    return runOnScan(fmt::format(R"(let rs = regions(between({0}, {0}, u), 6)
        let big = filter r in rs do volume(r) > 1
        let kept = union(big) let painted = paint(big, for r in big do max(u, r)) let numbered = labels(big)
        print "n" length(rs) print "t" for r in rs do avg(u, r))",
                                 level),
                     options);
  };
  const Result few = runWith(97), many = runWith(52);
  CHECK(many.number("n") > 10 * few.number("n"));
  CHECK(many.stats.launches == few.stats.launches);
}

TEST_CASE("memory does not grow with the number of regions on windows, and they survive a spill") {
  const std::string text = "print \"t\" for r in regions(between(50, 52, u)) do avg(u, near(r) \\ r)";
  const RunOptions options = boundScan(Grid::volume(70, 30, 12));
  const Result roomy = runOnScan(text, options);
  const std::size_t image = 96 * 30 * 12 * 4;
  CHECK(std::get<std::vector<double>>(roomy.value("t")).size() > 100);
  Session tight({.memoryLimit = 4 * image, .cacheResults = false});
  CHECK(exactText(runOnScan(text, options, tight).value("t")) == exactText(roomy.value("t")));
}

TEST_CASE("an error counts only in a turn that meets it, whichever way the loop goes") {
  for (const bool optimize : {true, false}) {
    RunOptions options = boundScan();
    options.optimize = optimize;
    const Result result = runOnScan(R"(let rs = regions(u > 80) let bad = [1][volume(tt)]
        print "none" for r in regions(ff) do volume(r) + bad
        print "empty" volume(union(for r in regions(ff) do r & (u > bad)))
        print "guarded" sum(for i in range(length(rs) + 2) do if(i < length(rs), volume(rs[i]), 0)) - volume(u > 80)
        print "inner" length(for r in rs do for j in range(3) do if(j < 2, avg([u, x][j], r), 0)) - length(rs))",
                                    options);
    CHECK(exactText(result.value("none")) == "[]");
    CHECK(result.number("empty") == 0);
    CHECK(result.number("guarded") == 0);
    CHECK(result.number("inner") == 0);
    CHECK_THROWS_WITH(runOnScan("print \"t\" for r in regions(u > 80) do volume(r) + ([1][volume(tt)])", options),
                      doctest::Contains("index"));
    for (const char* const words : {"quantile: ", "from 0 to 1"}) {
      CHECK_THROWS_WITH(runOnScan("print \"t\" for r in regions(u > 80) do quantile(u, r, volume(tt))", options),
                        doctest::Contains(words));
    }
  }
}

TEST_CASE("a constant that an earlier run left on the whole grid is right on a window") {
  const auto loop = [](const char* body) {
    return fmt::format(R"(let gate = bconstant(volume(u > 5) > 3) let level = constant(avg(u, tt))
        print "t" for r in regions(between(50, 52, u)) do {})",
                       body);
  };
  RunOptions options = boundScan(Grid::volume(70, 30, 12));
  // Each constant meets the region directly, or its formula would be computed whole and cropped.
  const std::string text = loop("volume(near(r) & gate) + volume(mask(u, near(r)) > level)");
  const Result expected = runOnScan(text, options);
  Session caching;
  options.want = {"gate", "level"};
  runOnScan(loop("volume(r & gate)"), options, caching);
  CHECK(exactText(runOnScan(text, options, caching).value("t")) == exactText(expected.value("t")));
}

}  // namespace voxql::test
