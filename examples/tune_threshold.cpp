// Finds the threshold that best matches an outline. The images go to the device once, and the session keeps what
// does not depend on the threshold, so each step computes only a comparison and a score.

#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>
#include <voxql/voxql.hpp>

namespace {

constexpr int side = 96;

constexpr const char* analysis = R"(
    let cut = 0
    let smooth = median(intensity(scan), 1)
    print "dice" dice(smooth >. cut, intensity(outline) >. 0))";

/// An image whose pixels depend on their distance from the centre.
template <typename Profile>
voxql::Image radial(Profile valueAt) {
  voxql::Image image(voxql::Grid::plane(side, side), voxql::VoxelType::float32);
  float* pixel = image.voxels<float>().data();
  for (int y = -side / 2; y < side / 2; ++y) {
    for (int x = -side / 2; x < side / 2; ++x) *pixel++ = static_cast<float>(valueAt(std::hypot(x, y)));
  }
  return image;
}

}  // namespace

int main() try {
  const voxql::Image scan = radial([](double distance) { return 100 - 2 * distance; });
  const voxql::Image outline = radial([](double distance) { return distance < 20; });

  voxql::Session session;
  voxql::RunOptions options;
  options.images["scan"] = session.upload(scan);
  options.images["outline"] = session.upload(outline);

  int bestCut = 0;
  double bestDice = 0;
  std::uint64_t reused = 0;
  for (int cut = 10; cut < 100; cut += 10) {
    options.lets["cut"] = std::to_string(cut);
    const voxql::Result result = session.run(analysis, options);
    reused += result.stats.cacheHits;
    if (result.number("dice") > bestDice) {
      bestCut = cut;
      bestDice = result.number("dice");
    }
  }

  std::cout << "best threshold " << bestCut << ", Dice " << bestDice << ", " << reused << " results reused\n";
  return bestCut == 60 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
