#include "trial.hpp"

namespace voxql::test {

TEST_CASE("a memory limit of what an error asks for is enough") {
  if (smallOnly()) return;
  const Grid grid = spaced(Grid::volume(64, 30, 30), {0.7, 1.3, 2});
  const Voxels mask = noiseMask(grid, 0.1, 1);
  const auto failureUnder = [&](std::uint64_t limit, const std::string& expression) {
    SessionOptions options = testSessionOptions();
    options.memoryLimit = limit;
    Session session(options);
    Trial trial(grid, session);
    trial.bind("u", mask);
    return trial.failureOf(expression);
  };
  const std::size_t imageBytes = sizeof(float) * grid.voxelCount();
  for (const auto& [expression, limit] : {std::pair{"max(u)", imageBytes / 2}, {"max(dt(u > 0))", 2 * imageBytes}}) {
    const std::string message = failureUnder(limit, expression);
    const std::string words = "needs at least ";
    REQUIRE(message.find(words) != std::string::npos);
    const std::uint64_t kibibytes = std::stoull(message.substr(message.find(words) + words.size()));
    CHECK(failureUnder(kibibytes << 10, expression) == "");
  }
}

}  // namespace voxql::test
