#include "bound_scan.hpp"

namespace voxql::test {

TEST_CASE("a subexpression written three ways is launched once") {
  const std::string once = R"(print "a" volume(maxvol(u >. 49)))";
  const std::string thrice = once + R"(
    let bright = u >. 49
    let largest(image, level) = maxvol(image >. level)
    print "b" volume(maxvol(bright))
    print "c" volume(largest(intensity(scan), 4.9e1)))";
  for (const bool optimize : {true, false}) {
    RunOptions options = boundScan();
    options.optimize = optimize;
    const Result one = runOnScan(once, options), three = runOnScan(thrice, options);
    CHECK(launchesOf(three, "merge_labels") == 1);
    CHECK(three.stats.launches == one.stats.launches);
    CHECK(three.number("c") == one.number("a"));
  }
}

TEST_CASE("an unused let launches nothing") {
  const std::string used = R"(print "n" volume(u >. 49))";
  CHECK(runOnScan("let unused = dt(maxvol(u >. 3))\n" + used).stats.launches == runOnScan(used).stats.launches);
  CHECK(runOnScan(R"(let unused = dt(u >. 3) print "n" 1)").stats.launches == 0);
}

TEST_CASE("an analysis with no save uploads its image once and reads under 4 KB back") {
  const RunOptions options = boundScan(Grid::volume(100, 60, 20));
  const Result result = runOnScan(R"(
    let core = maxvol(u >. (max(u) ./. 2))
    print "core" volume(core)
    print "near" volume(percentiles(u, distleq(2, core), 0) >. 0.5))",
                                  options);
  CHECK(result.number("near") > 0);
  CHECK(result.stats.bytesFromDevice < 4096);
  CHECK(result.stats.bytesToDevice < std::get<Image>(options.images.at("scan")).byteCount() + 4096);
}

TEST_CASE("operands in another order, and a double negation, are shared") {
  const Result result = runOnScan(R"(
    let a = maxvol(u >. 49)
    let b = maxvol(u <. 30)
    print "one" components(a | b)
    print "other" components(not(not(b)) | a))");
  CHECK(launchesOf(result, "merge_labels") == 3);
  CHECK(result.number("one") == result.number("other"));
}

TEST_CASE("operators on one mask share its labelling, and min and max one pass") {
  const Result result = runOnScan(R"(
    let a = u >. 49
    print "largest" volume(maxvol(a))
    print "reached" volume(through(border, a))
    print "labels" max(lcc(a))
    print "sizes" max(componentVolume(a))
    print "range" max(u) .-. min(u))");
  CHECK(launchesOf(result, "merge_labels") == 1);
  CHECK(launchesOf(result, "range_voxels") == 3);
}

TEST_CASE("a threshold on a distance makes no distance map, however it is spelt") {
  for (const char* mask : {"distleq(2, a)", "dt(a) <. 2.5", "2 .>= pdt(a)", "not(dt(a) >. 2)", "dt(a) < -1",
                           "mask(dt(a), !a) <=. 2", "abs(dt(a)) <=. 1", "dt(a) <=. (max(u) ./. 40)"}) {
    CAPTURE(mask);
    RunOptions options = boundScan();
    options.want = {"m"};
    const std::string text = fmt::format("let a = u >. 70 let m = {}", mask);
    const Result rewritten = runOnScan(text, options);
    options.optimize = false;
    const Result plain = runOnScan(text, options);
    CHECK(launchesOf(rewritten, "flank_words") == 0);
    CHECK(launchesOf(plain, "flank_words") == 1);
    CHECK(sameVoxels(rewritten.images.at("m"), plain.images.at("m")));
  }
}

TEST_CASE("a chain is fused into the reduction that reads it, and a new number compiles nothing") {
  const auto withLevel = [](int level) {
    return runOnScan(fmt::format(R"(print "n" volume((((u *. 2) +. 1) >. {}) & (u <. 90)))", level));
  };
  const Result first = withLevel(80), second = withLevel(97);
  CHECK(first.stats.launches == 2);
  CHECK(second.stats.programsCompiled == 0);
  CHECK(second.number("n") < first.number("n"));
}

}  // namespace voxql::test
