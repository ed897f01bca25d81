// From voxels in the program's own memory to a mask and its size, with no file in between.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>
#include <voxql/voxql.hpp>

namespace {

constexpr std::size_t width = 64, height = 48, depth = 32;

/// A bright box of 20 x 10 x 5 voxels, and one bright speck.
std::vector<std::int16_t> acquire() {
  std::vector<std::int16_t> voxels(width * height * depth, 10);
  for (std::size_t z = 8; z < 13; ++z) {
    for (std::size_t y = 20; y < 30; ++y) std::fill_n(&voxels[(z * height + y) * width + 30], 20, 900);
  }
  voxels[0] = 900;
  return voxels;
}

}  // namespace

int main() try {
  const std::vector<std::int16_t> voxels = acquire();
  voxql::Grid grid = voxql::Grid::volume(width, height, depth);
  grid.spacing = {0.5, 0.5, 2};

  voxql::RunOptions options;
  options.images["scan"] = voxql::Image::view(voxels.data(), grid);
  options.want = {"lesion"};

  voxql::Session session;
  const voxql::Result result = session.run(R"(
      let lesion = maxvol(intensity(scan) >. 500)
      print "mm3" physicalVolume(lesion))",
                                           options);

  const auto mask = result.images.at("lesion").voxels<std::uint8_t>();
  const auto count = std::ranges::count(mask, 1);
  std::cout << count << " voxels, " << result.number("mm3") << " mm3\n";
  return count == 1000 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
