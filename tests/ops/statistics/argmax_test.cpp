#include <cmath>
#include <cstdlib>

#include "core/system/process.hpp"
#include "ops/trial.hpp"

namespace voxql::test {
namespace {

Voxels plainBest(const Voxels& image, const Voxels& mask, float sign) {
  std::size_t best = image.size();
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (mask[index] == 0 || std::isnan(image[index])) continue;
    if (best == image.size() || sign * image[index] > sign * image[best]) best = index;
  }
  Voxels marked(image.size(), 0);
  if (best < image.size()) marked[best] = 1;
  return marked;
}

Result checkBest(Session& session, const Grid& grid, const Voxels& image, VoxelType type) {
  Trial trial(grid, session);
  trial.bind("u", image, type);
  for (const auto& [name, density] : {std::pair{"none", 0.0}, {"some", 0.3}, {"all", 2.0}}) {
    const Voxels mask = noiseMask(grid, density, 41);
    trial.bindMask(name, mask);
    trial.expect(fmt::format("argmax(u, {})", name), plainBest(image, mask, 1));
    trial.expect(fmt::format("argmin(u, {})", name), plainBest(image, mask, -1));
  }
  return trial.run();
}

void checkTiesAndSigns(Session& session) {
  for (const Grid& grid : gridsOfAllSizes()) {
    const Voxels coin = noiseMask(grid, 0.5, 42);
    const auto either = [&](float a, float b) {
      return byIndex(grid, [&](std::size_t i) { return coin[i] != 0 ? a : b; });
    };
    for (const Voxels& image : {randomVoxels(grid, VoxelType::float32, 43), randomLevels(grid, -9, -2, 44),
                                either(0.0F, -0.0F), either(-infinite, notANumber), either(notANumber, notANumber)}) {
      checkBest(session, grid, image, VoxelType::float32);
    }
  }
}

}  // namespace

TEST_CASE("argmax and argmin, with ties, negative values, both zeros and NaN") { checkTiesAndSigns(sharedSession()); }

TEST_CASE("argmax and argmin, for each type") {
  const Grid grid = gridsOfAllSizes().back();
  for (const VoxelType type : storedTypes) checkBest(sharedSession(), grid, randomVoxels(grid, type, 45), type);
}

TEST_CASE("argmax and argmin without 64-bit atomics") {
  // A session reads the environment on another thread, as its device starts.
  sharedSession().device();
  const std::string before(environment("VOXQL_WITHOUT"));
  setenv("VOXQL_WITHOUT", (before + ",atomics64").c_str(), 1);
  SessionOptions options = testSessionOptions();
  options.profile = true;
  Session session(options);
  session.device();
  setenv("VOXQL_WITHOUT", before.c_str(), 1);

  checkTiesAndSigns(session);
  const Result result = checkBest(session, Grid::plane(2, 1), {1, 2}, VoxelType::float32);
  CHECK(std::ranges::count(result.profile, "best_score", &LaunchProfile::kernel) == 6);
}

}  // namespace voxql::test
