#include "io/decoded_files.hpp"

#include "checks.hpp"

namespace voxql::test {

TEST_CASE("a file is decoded again only when its bytes differ, whatever its time") {
  const Scratch scratch;
  const std::filesystem::path path = scratch.write("a.nii.gz", "");
  const Grid grid = Grid::volume(40, 30, 20);
  const auto save = [&](double value) {
    writeImage(path, imageOf(Values(grid.voxelCount(), value), grid, VoxelType::int16));
  };
  io::DecodedFiles files;
  const auto load = [&] { return files.read(path, {}, {}).image; };

  save(3);
  const Image first = load();
  save(3);
  CHECK(load().data() == first.data());

  const auto time = last_write_time(path);
  save(4);
  last_write_time(path, time);
  const Image changed = load();
  CHECK(valuesOf(changed).back() == 4);
  CHECK(valuesOf(first).back() == 3);

  files.clear();
  CHECK(load().data() != changed.data());
  std::filesystem::remove(path);
  CHECK_THROWS_AS(load(), Error);
}

}  // namespace voxql::test
