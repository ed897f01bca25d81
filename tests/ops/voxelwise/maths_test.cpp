#include <algorithm>
#include <cmath>
#include <random>

#include "ops/trial.hpp"

namespace voxql::test {
namespace {

struct MathsFunction {
  /// {0} and {1} stand for the operands.
  std::string call;
  double (*plain)(double, double);
  /// Whether an image's voxel may be the float32 next to the right one.
  bool isApproximate = false;

  std::string on(const std::string& p, const std::string& q) const { return fmt::format(fmt::runtime(call), p, q); }
  Tolerance tolerance() const { return {0, isApproximate ? 1.2e-7 : 0}; }
};

double plainMin(double p, double q) { return p == 0 && q == 0 ? (std::signbit(q) ? q : p) : std::fmin(p, q); }

const MathsFunction mathsFunctions[] = {
    {"(-({0}))", [](double p, double) { return -p; }},
    {"abs({0})", [](double p, double) { return std::fabs(p); }},
    {"floor({0})", [](double p, double) { return std::floor(p); }},
    {"round({0})",
     [](double p, double) { return std::isfinite(p) ? std::copysign(p - std::remainder(p, 1.0), p) : p; }},
    {"sqrt({0})", [](double p, double) { return std::sqrt(p); }},
    {"min({0}, {1})", plainMin},
    {"max({0}, {1})", [](double p, double q) { return -plainMin(-p, -q); }},
    {"exp({0})", [](double p, double) { return std::exp(p); }, true},
    {"log({0})", [](double p, double) { return std::log(p); }, true},
    {"pow({0}, {1})", [](double p, double q) { return std::pow(p, q); }, true},
};

/// Each with both signs, and NaN. A device that says it flushes denormal numbers is given none.
Voxels specialValues() {
  const bool flushes = std::ranges::any_of(sharedSession().device().notes, [](const std::string& note) {
    return note.find("denormal") != std::string::npos;
  });
  Voxels values{notANumber};
  for (const float size : {0.0F, 1e-45F, 1e-40F, 0.3F,  0.5F,   1.0F,   1.0000001F, 1.5F,  2.0F,         2.5F,
                           3.0F, 10.0F,  88.7F,  88.8F, 103.0F, 105.0F, 8388609.0F, 1e20F, largestFloat, infinite}) {
    if (!flushes || std::fpclassify(size) != FP_SUBNORMAL) values.insert(values.end(), {size, -size});
  }
  return values;
}

std::string numberText(double value) {
  if (std::isfinite(value)) return fmt::format("({})", value);
  return std::isnan(value) ? "(0 / 0)" : value > 0 ? "(1 / 0)" : "(-1 / 0)";
}

}  // namespace

TEST_CASE("maths on images gives C's results for every pair of special values") {
  const Voxels values = specialValues();
  const Grid grid = Grid::plane(values.size(), values.size());
  const Voxels u = byPoint(grid, [&](Point at) { return values[at[0]]; });
  const Voxels v = byPoint(grid, [&](Point at) { return values[at[1]]; });
  Trial trial(grid);
  trial.bind("u", u);
  trial.bind("v", v);
  for (const bool optimize : {true, false}) {
    // Wanted too, so that they are stored, and each function is one program.
    trial.expect("u", u);
    trial.expect("v", v);
    for (const MathsFunction& function : mathsFunctions) {
      // The root of the largest float32 lies within 2^-51 of a tie between two others.
      trial.expect(function.on("u", "v"), byIndex(grid, [&](std::size_t i) { return function.plain(u[i], v[i]); }),
                   function.call.starts_with("pow") ? function.tolerance() : Tolerance());
    }
    trial.run(optimize);
  }
}

TEST_CASE("maths on images is right over the whole range of float32") {
  const Grid grid = Grid::volume(67, smallOnly() ? 2 : 40, smallOnly() ? 2 : 30);
  std::mt19937 random(11);
  const auto between = [&random](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const Voxels u = byIndex(grid, [&](std::size_t i) { return std::exp2(between(-126, 127) / std::pow(30, i % 4)); });
  // Exponents that keep the power in range, however close the base is to 1.
  const Voxels v = byIndex(grid, [&](std::size_t i) { return u[i] == 1 ? 1 : between(-87, 88) / std::log(u[i]); });
  const Voxels w = byIndex(grid, [&](std::size_t i) { return between(-87, 88) / std::pow(30, i % 4); });
  Trial trial(grid);
  trial.bind("u", u);
  trial.bind("v", v);
  trial.bind("w", w);
  for (const MathsFunction& function : mathsFunctions) {
    const bool takesAnySign = function.call != "log({0})" && !function.call.starts_with("pow");
    const Voxels& p = takesAnySign ? w : u;
    trial.expect(function.on(takesAnySign ? "w" : "u", "v"),
                 byIndex(grid, [&](std::size_t i) { return function.plain(p[i], v[i]); }), function.tolerance());
  }
  trial.run();
}

TEST_CASE("a power that float32 holds is exact, and a square is the product") {
  const Grid grid = Grid::plane(41, 6);
  const Voxels bases = byPoint(grid, [](Point at) { return at[0] - 20; });
  const Voxels large = randomLevels(grid, 4097, 5792, 12);
  Trial trial(grid);
  trial.bind("u", bases, VoxelType::int16);
  trial.bind("v", large, VoxelType::int16);
  trial.expect("pow(u, y)", byPoint(grid, [](Point at) {
                 int product = 1;
                 for (int step = 0; step < at[1]; ++step) product *= at[0] - 20;
                 return product;
               }));
  trial.expect("pow(2, u)", byIndex(grid, [&](std::size_t i) { return std::ldexp(1, static_cast<int>(bases[i])); }));
  trial.expect("pow(v, 2)", byIndex(grid, [&](std::size_t i) { return large[i] * large[i]; }));
  trial.expect("pow(pow(u, 2), 0.5)", byIndex(grid, [&](std::size_t i) { return std::abs(bases[i]); }));
  trial.run();
}

TEST_CASE("maths on numbers is the same when constant, when printed and when it feeds a kernel") {
  const Grid grid = Grid::plane(3, 1);
  const double values[] = {0.0, -0.0, 1e-310, 0.3,   -0.3,     1,         -2,
                           2.5, -3.5, 710,    1e300, HUGE_VAL, -HUGE_VAL, std::nan("")};
  for (const bool optimize : {true, false}) {
    Trial trial(grid);
    trial.bindMask("a", {0, 1, 0});
    const auto measured = [](double value) { return fmt::format("(volume(a) * {})", numberText(value)); };
    for (const MathsFunction& function : mathsFunctions) {
      for (const double p : values) {
        for (const double q : {0.0, -0.0, 3.0, -0.5, 1e300, double{notANumber}}) {
          const double right = function.plain(p, q);
          trial.expectNumber(function.on(numberText(p), numberText(q)), right);
          trial.expectNumber(function.on(measured(p), measured(q)), right);
        }
      }
      trial.run(optimize);
      for (const double p : values) {
        for (const double q : {0.0, -0.0, 3.0, double{notANumber}}) {
          const std::string call = function.on(measured(p), measured(q));
          trial.expectNumber(call, function.plain(p, q));
          trial.expect("constant(" + call + ")", Voxels(3, static_cast<float>(function.plain(p, q))));
        }
      }
      trial.run(optimize);
    }
  }
}

TEST_CASE("numbers go back and forth between the host and the device, also from the cache") {
  const Grid grid = Grid::plane(35, 3);
  const Voxels u = randomLevels(grid, 1, 9, 13);
  double total = 0;
  for (const float value : u) total += value;
  const auto level = static_cast<float>(std::sqrt(std::log(total)));
  const auto above = static_cast<double>(std::ranges::count_if(u, [&](float value) { return value > level; }));
  SessionOptions options = testSessionOptions();
  options.cacheResults = true;
  Session caching(options);
  for (Session* const session : {&sharedSession(), &caching, &caching}) {
    Trial trial(grid, *session);
    trial.bind("u", u);
    const std::string count = "volume(u > sqrt(log(sum(u, tt))))";
    const auto factor = static_cast<float>(std::pow(above, 0.5));
    trial.expectNumber(count, above);
    trial.expect("u * pow(" + count + ", 0.5)", byIndex(grid, [&](std::size_t i) { return u[i] * factor; }));
    trial.expect("maxFilter(u, floor(log(" + count + ") * 0))", u);
    trial.run();
  }
}

TEST_CASE("min and max take a number on either side, and one image as before") {
  const Grid grid = Grid::plane(33, 2);
  const Voxels u = randomLevels(grid, -9, 9, 14);
  Trial trial(grid);
  trial.bind("u", u, VoxelType::int16);
  trial.expect("max(-2, min(u, 5))", byIndex(grid, [&](std::size_t i) { return std::clamp(u[i], -2.0F, 5.0F); }));
  trial.expect("-u + 3", byIndex(grid, [&](std::size_t i) { return -(u[i] + 3); }));
  trial.expectNumber("max(max(u), 3)", std::max(std::ranges::max(u), 3.0F));
  trial.run();
}

TEST_CASE("a file that defines a name of maths keeps its own meaning") {
  const Result result = sharedSession().run(R"(
      let before = min(5, 2)
      let min(p, q) = p + q
      let log = 7
      let twice(exp) = exp * 2
      let -(p) = p * 10
      print "all" before + min(5, 2) + log + twice(100) + (-(1000)))");
  CHECK(result.number("all") == 2 + 7 + 7 + 200 + 10000);
}

}  // namespace voxql::test
