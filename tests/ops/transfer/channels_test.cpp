#include "ops/trial.hpp"

namespace voxql::test {

TEST_CASE("every type of voxel, and the channels of models") {
  using enum VoxelType;
  const Grid grid = Grid::plane(35, 3);
  Trial trial(grid);
  for (const VoxelType type : {uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64}) {
    const bool isSigned = type != uint8 && type != uint16 && type != uint32 && type != uint64;
    const Voxels image = randomLevels(grid, isSigned ? -128 : 0, isSigned ? 127 : 255, 97);
    const std::string name = fmt::format("u{}", static_cast<int>(type));
    trial.bind(name, image, type);
    trial.expect(name, image);
  }
  const Voxels colours = randomLevels(Grid::plane(4 * 35, 3), 0, 255, 98);
  const auto channel = [&](std::size_t which) {
    return byIndex(grid, [&](std::size_t i) { return colours[4 * i + which]; });
  };
  trial.bindModel("m", colours, uint8);
  trial.bindModel("grey", channel(0), uint8);
  trial.expect("red(m)", channel(0));
  trial.expect("green(m)", channel(1));
  trial.expect("blue(m)", channel(2));
  trial.expect("alpha(m)", channel(3));
  trial.expect("blue(grey)", channel(0));
  trial.expect("alpha(grey)", Voxels(grid.voxelCount(), 255));
  trial.expect("rgba(red(m), green(m), blue(m), alpha(m))", colours);
  trial.expect("red(rgb(blue(m), green(m), red(m)))", channel(2));
  trial.expect("intensity(m)", byIndex(grid, [&](std::size_t i) {
                 return 0.2126F * colours[4 * i] + (0.7152F * colours[4 * i + 1] + 0.0722F * colours[4 * i + 2]);
               }));
  trial.run();
}

}  // namespace voxql::test
