#include <cmath>

#include "ops/trial.hpp"

// Each distinct formula is a program to compile, so one expression here often tests several operators.
namespace voxql::test {
namespace {

Voxels plainNear(const Grid& grid, const Voxels& mask) {
  return byPoint(grid, [&](Point centre) {
    bool any = false;
    forEachInBox(grid, centre, {1, 1, 1}, [&](Point at) { any |= contains(grid, at) && mask[indexOf(grid, at)] != 0; });
    return any;
  });
}

/// The number image that has mask k as its bit k.
std::string asBits(const std::vector<std::string>& masks) {
  std::string sum = "constant(0)";
  for (std::size_t bit = 0; bit < masks.size(); ++bit)
    sum += fmt::format(" + booleanToNumber({}, {})", 1 << bit, masks[bit]);
  return sum;
}

int bitsOf(std::initializer_list<bool> truths) {
  int bits = 0;
  for (const auto* truth = truths.end(); truth != truths.begin();) bits = 2 * bits + (*--truth ? 1 : 0);
  return bits;
}

}  // namespace

TEST_CASE("near across rows of many words") {
  for (const std::size_t width : {256, 257, 448, 449, 500, 640, 641}) {
    const Grid grid = Grid::plane(width, smallOnly() ? 2 : 40);
    const Voxels mask = noiseMask(grid, 0.05, 90);
    const Voxels grown = plainNear(grid, mask);
    Trial trial(grid);
    trial.bindMask("a", mask);
    trial.expect("near(a)", grown);
    trial.run();
    trial.expectNumber("volume(near(a))", static_cast<double>(std::ranges::count(grown, 1.0F)));
    trial.run();
  }
}

TEST_CASE("logic, border, near and interior") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels other = noiseMask(grid, 0.5, 91);
    const Voxels edge = byPoint(grid, [&](Point centre) {
      bool beyond = false;
      forEachInBox(grid, centre, {1, 1, 1}, [&](Point at) { beyond |= !contains(grid, at); });
      return beyond;
    });
    Trial trial(grid);
    trial.bindMask("b", other);
    trial.expect("border", edge);
    trial.expect("tt", Voxels(other.size(), 1));
    trial.expect("ff", Voxels(other.size(), 0));
    for (const NamedMask& mask : awkwardMasks(grid)) {
      const Voxels& a = mask.voxels;
      const Voxels grown = plainNear(grid, a);
      trial.bindMask(mask.name, a);
      trial.expect(fmt::format("near({})", mask.name), grown);
      trial.expect(fmt::format("interior({})", mask.name), inverted(plainNear(grid, inverted(a))));
      trial.expect(fmt::format("xor({0} & b, border | !{0})", mask.name), byIndex(grid, [&](std::size_t i) {
                     return (a[i] != 0 && other[i] != 0) != (edge[i] != 0 || a[i] == 0);
                   }));
      const bool many = std::ranges::count(a, 1.0F) > 20;
      trial.expect(fmt::format("ifB(volume({0}) .>. 20, {0}, b)", mask.name), many ? a : other);
    }
    trial.run();
  }
}

TEST_CASE("comparisons, arithmetic and coordinates") {
  for (const Grid& grid : awkwardGrids()) {
    const Voxels u = withOddValues(randomLevels(grid, -2, 2, 92), 0.3, 93);
    const Voxels v = withOddValues(randomLevels(grid, -2, 2, 94), 0.3, 95);
    const Voxels f = randomVoxels(grid, VoxelType::float32, 96);
    const Voxels tiny = byIndex(grid, [&](std::size_t i) { return f[i] * 3e-10F; });
    Trial trial(grid);
    trial.bind("u", u);
    trial.bind("v", v);
    trial.bind("f", f);
    trial.bind("tiny", tiny);
    trial.expect(asBits({"u < v", "u <= v", "u > v", "u >= v", "u == v", "u != v", "1 .< u", "u <=. 1"}),
                 byIndex(grid, [&](std::size_t i) {
                   const float a = u[i];
                   const float b = v[i];
                   return bitsOf({(a < b), a <= b, (a > b), a >= b, a == b, a != b, 1 < a, a <= 1});
                 }));
    trial.expect("abs(((f * f) - (f *. 0.1)) + u)",
                 byIndex(grid, [&](std::size_t i) { return std::abs(f[i] * f[i] - f[i] * 0.1F + u[i]); }));
    trial.expect("(0.3 .- f) / tiny", byIndex(grid, [&](std::size_t i) {
                   return std::abs(tiny[i]) <= 1.1920929e-8F ? largestFloat : (0.3F - f[i]) / tiny[i];
                 }));
    trial.expect("x + (y *. 512) + (z *. 65536)",
                 byPoint(grid, [](Point at) { return at[0] + 512 * at[1] + 65536 * at[2]; }));
    for (const double level : {-1000, 1000}) {
      trial.expect(fmt::format("ifN(max(f) .>. {}, f, constant(7))", level), level < 0 ? f : Voxels(f.size(), 7));
    }
    trial.run();
  }
}

TEST_CASE("numbers and bools, on the host and on the device") {
  const Grid grid = Grid::plane(7, 1);
  Trial trial(grid);
  trial.bindMask("a", Voxels(7, 1));
  for (const char* seven : {"7", "volume(a)"}) {
    const auto expect = [&](const std::string& rest, double value) {
      trial.expectNumber(fmt::format("({} {}", seven, rest), value);
    };
    for (const double k : {0.0, 0.3, 7.0, 9.0}) {
      const std::pair<const char*, double> results[] = {{"+", 7 + k},   {"-", 7 - k},   {"*", 7 * k}, {"/", 7 / k},
                                                        {"<", 7 < k},   {"<=", 7 <= k}, {">", 7 > k}, {">=", 7 >= k},
                                                        {"==", 7 == k}, {"!=", 7 != k}};
      for (const auto& [symbol, value] : results) expect(fmt::format("{} {})", symbol, k), value);
      expect(fmt::format("> {}) .&. ({} > 1)", k, seven), 7 > k);
      expect(fmt::format("> {}) .|. !. ({} > 1)", k, seven), 7 > k);
    }
  }
  trial.run();
}

TEST_CASE("a result kept from an earlier run") {
  const Grid grid = Grid::plane(35, 3);
  const Voxels mask = noiseMask(grid, 0.1, 99);
  const std::vector<std::uint8_t> bytes(mask.begin(), mask.end());
  Session session({.device = testSessionOptions().device});
  RunOptions options;
  options.images["m"] = session.upload(Image::view(bytes.data(), grid));
  const std::string text = "print \"count\" volume(near(intensity(m) >. 0))";
  session.run(text, options);
  const Result again = session.run(text, options);
  CHECK(again.stats.cacheHits > 0);
  CHECK(again.number("count") == std::ranges::count(plainNear(grid, mask), 1.0F));
}

}  // namespace voxql::test
