#include "io/decoded_files.hpp"

#include "checks.hpp"
#include "core/memory.hpp"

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

TEST_CASE("a gzipped file is unpacked in place, whatever lies before and after its voxels") {
  const Scratch scratch;
  const Values values = pattern(std::size_t{70} * 60 * 50);
  NiftiFile file{.dim = {3, 70, 60, 50}, .voxels = little<std::int16_t>(values)};
  for (const std::size_t before : {0, 3744, 3760, 20'000}) {
    file.extension.assign(before, '\0');
    for (const std::size_t after : {0, 4096, 4097}) {
      const auto path = scratch.write("a.nii.gz", deflated(file.bytes() + std::string(after, 'x')));
      CHECK(valuesOf(readImage(path, ordinaryMemory).image) == values);
    }
    const auto cut = scratch.write("a.nii.gz", deflated(file.bytes().substr(0, file.bytes().size() - 1)));
    CHECK_THROWS_WITH_AS(readImage(cut, ordinaryMemory), doctest::Contains("truncated"), Error);
  }
}

}  // namespace voxql::test
