#include <future>
#include <vector>

#include "bound_scan.hpp"
#include "device/discovery.hpp"

namespace voxql::test {

TEST_CASE("a run reports its progress, can be cancelled, and leaves the session whole") {
  const std::string text = R"(print "n" volume(maxvol(u >. 49)))";
  const double expected = runOnScan(text).number("n");
  Session session;
  RunOptions options = boundScan();
  options.progress = [](const Progress& progress) { return progress.done < 2; };
  CHECK_THROWS_AS(runOnScan(text, options, session), Cancelled);

  Progress last;
  options.progress = [&last](const Progress& progress) {
    last = progress;
    return true;
  };
  CHECK(runOnScan(text, options, session).number("n") == expected);
  CHECK(last.total > 0);
  CHECK(last.done == last.total);
}

TEST_CASE("a voxel changed in place is seen, and an unchanged image is not computed again") {
  const std::string text = R"(print "n" volume(u >. 500))";
  Session session;
  RunOptions options = boundScan();
  CHECK(runOnScan(text, options, session).number("n") == 0);
  CHECK(runOnScan(text, options, session).stats.launches == 0);
  std::get<Image>(options.images["scan"]).voxels<std::int16_t>()[1001] = 999;
  CHECK(runOnScan(text, options, session).number("n") == 1);
}

TEST_CASE("a saved mask can be finished after the run, on another thread") {
  RunOptions options = boundScan();
  options.want = {"m"};
  std::shared_future<Image> later;
  std::size_t promisedBytes = 0;
  options.writeLater = [&](const Save&, std::size_t bytes, std::shared_future<Image> image) {
    promisedBytes = bytes;
    later = std::move(image);
  };
  const Result result = runOnScan(R"(let m = u > 49 save "never-written.nii" m)", options);
  const Image saved = std::async(std::launch::async, [&] { return later.get(); }).get();
  CHECK(sameVoxels(saved, result.images.at("m")));
  CHECK(saved.byteCount() == promisedBytes);
  CHECK(!std::filesystem::exists("never-written.nii"));
}

TEST_CASE("separate sessions work on separate threads") {
  const auto count = [](Session& session, unsigned seed) {
    return runOnScan(R"(print "n" components(u >. 80))", boundScan(Grid::volume(37, 12, 9), seed), session).number("n");
  };
  std::vector<std::future<double>> counts;
  for (unsigned seed = 0; seed < 4; ++seed) {
    counts.push_back(std::async(std::launch::async, [&count, seed] {
      Session session;
      return count(session, seed);
    }));
  }
  for (unsigned seed = 0; seed < 4; ++seed) CHECK(counts[seed].get() == count(plainSession(), seed));
}

TEST_CASE("runs that wait for a GPU send their images ahead, and each gets its own") {
  setenv("VOXQL_KERNEL_SHAPE", "gpu", 1);
  Session shared({.cacheResults = false});
  shared.device();
  unsetenv("VOXQL_KERNEL_SHAPE");
  const auto sums = [](Session& session, unsigned thread) {
    std::vector<double> found;
    for (unsigned turn = 0; turn < 20; ++turn) {
      const RunOptions scan = boundScan(Grid::volume(37, 12, 5 + turn % 3), 20 * thread + turn);
      found.push_back(runOnScan(R"(print "n" sum(u, tt))", scan, session).number("n"));
    }
    return found;
  };
  std::vector<std::future<std::vector<double>>> found;
  for (unsigned thread = 0; thread < 4; ++thread) {
    found.push_back(std::async(std::launch::async, sums, std::ref(shared), thread));
  }
  for (unsigned thread = 0; thread < 4; ++thread) CHECK(found[thread].get() == sums(plainSession(), thread));
}

TEST_CASE("auto takes the first usable GPU, and an unusable device is refused with the reason") {
  std::vector<DeviceInfo> devices{{.index = 0, .type = "cpu"},
                                  {.index = 1, .type = "gpu", .unusable = "it has no double precision"},
                                  {.index = 2, .type = "gpu"}};
  CHECK(pickDevice(devices, "auto") == 2);
  CHECK(pickDevice(devices, "cpu") == 0);
  CHECK_THROWS_WITH_AS(pickDevice(devices, "1"), doctest::Contains("no double precision"), Error);
  devices.pop_back();
  CHECK(pickDevice(devices, "auto") == 0);
  CHECK_THROWS_WITH_AS(pickDevice(devices, "gpu"), doctest::Contains("no double precision"), Error);
}

}  // namespace voxql::test
