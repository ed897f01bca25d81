#include "ops/trial.hpp"

namespace voxql::test {
namespace {

Voxels plainHaar(const Grid& grid, Voxels image, bool inverse) {
  for (const int axis : inverse ? Point{2, 1, 0} : Point{0, 1, 2}) {
    const int pairs = lengthOf(grid, axis) / 2;
    image = byPoint(grid, [&](Point at) {
      const int here = at[axis];
      const auto sample = [&](int position) { return image[indexOf(grid, moved(at, axis, position - here))]; };
      if (here == 2 * pairs) return sample(here);
      if (inverse) {
        const float mean = sample(here / 2);
        const float difference = sample(pairs + here / 2);
        return here % 2 == 0 ? mean + difference : mean - difference;
      }
      const int first = 2 * (here % pairs);
      return (here < pairs ? sample(first) + sample(first + 1) : sample(first) - sample(first + 1)) / 2;
    });
  }
  return image;
}

}  // namespace

TEST_CASE("haar and ihaar, whose round trip is exact for whole types") {
  for (const Grid& grid : awkwardGrids()) {
    for (const VoxelType type : storedTypes) {
      Voxels image = randomVoxels(grid, type, 21);
      if (type == VoxelType::float32) image = withOddValues(image, 0.03, 22);
      Trial trial(grid);
      trial.bind("u", image, type);
      trial.expect("haar(u)", plainHaar(grid, image, false));
      trial.expect("ihaar(u)", plainHaar(grid, image, true));
      if (type != VoxelType::float32) trial.expect("ihaar(haar(u))", image);
      trial.run();
    }
  }
}

TEST_CASE("haar at every width up to two words") {
  for (std::size_t width = smallOnly() ? 62 : 1; width <= 65; ++width) {
    const Grid grid = Grid::plane(width, 3);
    const Voxels image = randomVoxels(grid, VoxelType::float32, 23);
    Trial trial(grid);
    trial.bind("u", image);
    trial.expect("haar(u)", plainHaar(grid, image, false));
    trial.expect("ihaar(u)", plainHaar(grid, image, true));
    trial.run();
  }
}

}  // namespace voxql::test
