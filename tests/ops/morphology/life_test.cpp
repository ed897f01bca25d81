#include "ops/trial.hpp"

namespace voxql::test {
namespace {

Voxels plainNeighbours(const Grid& grid, const Voxels& mask) {
  return byPoint(grid, [&](Point centre) {
    float count = 0;
    forEachInBox(grid, centre, {1, 1, 1}, [&](Point at) {
      if (at != centre && contains(grid, at)) count += mask[indexOf(grid, at)];
    });
    return count;
  });
}

Voxels plainLife(const Grid& grid, Voxels board, int steps) {
  const int width = lengthOf(grid, 0);
  const int height = lengthOf(grid, 1);
  for (int step = 0; step < steps; ++step) {
    board = byPoint(grid, [&](Point centre) {
      float others = 0;
      forEachInBox(grid, centre, {1, 1, 0}, [&](Point at) {
        if (at != centre) others += board[indexOf(grid, {(at[0] + width) % width, (at[1] + height) % height, at[2]})];
      });
      return others == 3 || (others == 2 && board[indexOf(grid, centre)] != 0);
    });
  }
  return board;
}

}  // namespace

TEST_CASE("neighbours and life") {
  std::vector<Grid> grids = awkwardGrids();
  if (!smallOnly()) grids.insert(grids.end(), {Grid::plane(256, 5), Grid::plane(257, 34), Grid::plane(2, 2)});
  for (const Grid& grid : grids) {
    Trial trial(grid);
    for (const auto& [name, mask] : awkwardMasks(grid)) {
      trial.bindMask(name, mask);
      trial.expect(fmt::format("neighbours({})", name), plainNeighbours(grid, mask));
      for (const int steps : {0, 1, 6}) {
        const Voxels board = plainLife(grid, mask, steps);
        trial.expect(fmt::format("life({}, {})", name, steps), board);
        // Cells born in a row's padding would be counted.
        trial.expectNumber(fmt::format("volume(life({}, {}))", name, steps),
                           static_cast<double>(std::ranges::count(board, 1.0F)));
      }
    }
    trial.run();
  }
}

TEST_CASE("life on a board that a GPU cuts into strips") {
  if (smallOnly()) return;
  const Grid grid = Grid::plane(3, 800'003);
  const Voxels board = noiseMask(grid, 0.3, 31);
  Trial trial(grid);
  trial.bindMask("a", board);
  trial.expect("life(a, 1)", plainLife(grid, board, 1));
  trial.run();
}

TEST_CASE("a glider comes round the torus") {
  const Grid grid = smallOnly() ? Grid::plane(5, 5) : Grid::plane(37, 29);
  Voxels glider(grid.voxelCount(), 0);
  for (const Point at : {Point{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}}) glider[indexOf(grid, at)] = 1;
  Trial trial(grid);
  trial.bindMask("a", glider);
  // Three times, which is long enough to be cut into parts.
  trial.expect(fmt::format("life(a, {})", smallOnly() ? 20 : 3 * 4 * 37 * 29), glider);
  trial.run();
}

}  // namespace voxql::test
