#include "bound_scan.hpp"
#include "device/device.hpp"
#include "device/discovery.hpp"

namespace voxql::test {

TEST_CASE("a step that would take long moves the progress, and can be cancelled") {
  Session session({.device = "cpu", .cacheResults = false});
  RunOptions options = boundScan(Grid::volume(256, 128, 128));
  for (const std::string value :
       {"max(median(u, 50))", "max(median(u, 50 .+. (0 .*. max(u))))",
        "max(crossCorrelation(60, u, u, tt, 0, 100, 20))", "volume(life(u >. 49, 1000000))"}) {
    CAPTURE(value);
    // Each plan has fewer steps than this, so the rest of the total is parts.
    constexpr std::size_t mostSteps = 20;
    Progress last;
    options.progress = [&last](const Progress& progress) {
      last = progress;
      return progress.total <= mostSteps || progress.done < 5;
    };
    CHECK_THROWS_AS(runOnScan("print \"n\" " + value, options, session), Cancelled);
    CHECK(last.total > mostSteps);
    CHECK(last.done < last.total);
  }
  CHECK(runOnScan(R"(print "n" volume(u >. -1))", boundScan(), session).number("n") == 37 * 12 * 9);
}

TEST_CASE("the parts of a launch do each item once, and quick work stays whole") {
  const EmbeddedFile file{"visit.cl", R"(KERNEL visit(global uint* visits, const uint count, const Part part) {
    FOR_EACH_IN_PART(item, count, part) ++visits[item];
  })"};
  prepareDrivers();
  Device device({.extraFiles = std::span(&file, 1)});
  constexpr std::uint32_t count = 1'000'003;
  for (const std::uint64_t steps : {10, 1 << 20}) {
    CAPTURE(steps);
    std::vector<std::uint32_t> visits(count);
    const Buffer buffer = device.allocate(count * sizeof(std::uint32_t));
    device.write(buffer, std::as_bytes(std::span(visits)));
    const std::uint64_t before = device.traffic().launches;
    device.launchInParts({"visit", "visit"}, 3, {count, steps}, {buffer, count});
    device.read(buffer, std::as_writable_bytes(std::span(visits)), 0);
    CHECK(std::ranges::count(visits, 1U) == count);
    CHECK((device.traffic().launches - before == 1) == (steps == 10));
  }
}

}  // namespace voxql::test
