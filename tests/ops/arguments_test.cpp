#include "trial.hpp"

namespace voxql::test {
namespace {

struct ArgumentCase {
  std::string operation;
  std::string argument;
  /// With {} for the argument.
  std::string call;
  std::vector<std::string> wrong;
  /// The limit as the message gives it, and a value just past it.
  std::string limit;
  std::string tooLarge;
};

std::vector<ArgumentCase> argumentCases() {
  const std::vector<std::string> notCounts{"-1", "1.5", "0 ./. 0", "volume(a) ./. 7"};
  const std::vector<std::string> notBins{"0", "-3", "0.5", "0 ./. 0", "volume(!a)"};
  const std::vector<std::string> notConnectivities{"7", "6.5", "0 ./. 0", "volume(a)"};
  return {
      {"near", "`n`", "volume(near(a, {}) & a)", notConnectivities},
      {"near", "`n`", "if(volume(a) > 0, volume(near(tt, {}) & a), 0)", notConnectivities},
      {"interior", "`n`", "volume(interior(a, {}))", notConnectivities},
      {"through", "`n`", "volume(through(a, a, {}))", notConnectivities},
      {"maxvol", "`n`", "volume(maxvol(tt, {}))", notConnectivities},
      {"components", "`n`", "components(a, {})", notConnectivities},
      {"fillHoles", "`n`", "volume(fillHoles(a, {}))", notConnectivities},
      {"regions", "`n`", "length(regions(a, {}))", notConnectivities},
      {"median", "radius", "max(median(u, {}))", notCounts, "50", "51"},
      {"median", "radius", "max(red(median(uModel, {})))", notCounts, "50", "1 ./. 0"},
      {"meanFilter", "radius", "max(meanFilter(u, {}))", notCounts, "4096", "4097"},
      {"minFilter", "radius", "max(minFilter(u, {}))", notCounts, "4096", "4097"},
      {"maxFilter", "radius", "max(maxFilter(u, {}))", notCounts, "4096", "1e300"},
      {"gaussian", "sigma", "max(gaussian(u, {}))", {"0", "-1", "0 ./. 0", "volume(!a)"}, "4096", "513"},
      {"gaussian", "sigma", "max(gaussian(u, {}))", {}, "4096", "1 ./. 0"},
      {"life", "steps", "volume(life(a, {}))", notCounts, "1000000", "1000001"},
      {"histogram", "bins", "histogram(u, a, 0, 1, {})", notBins, "1048576", "1048577"},
      {"otsu", "bins", "volume(otsu(u, a, {}))", notBins, "1048576", "1048577"},
      {"crossCorrelation", "bins", "max(crossCorrelation(1, u, u, a, 0, 1, {}))", notBins, "1048576", "1048577"},
      {"crossCorrelation", "radius", "max(crossCorrelation({}, u, u, a, 0, 1, 4))", {"-1", "0 ./. 0"}, "256", "129"},
      {"hausdorff", "percent", "hausdorff(a, a, {})", {"-1", "100.5", "0 ./. 0"}},
  };
}

}  // namespace

TEST_CASE("a bad argument is an error that names the operator and the argument") {
  const Grid grid = spaced(Grid::plane(5, 4), {1, 0.5, 1});
  Trial trial(grid);
  trial.bind("u", randomLevels(grid, 0, 9, 1));
  trial.bindMask("a", Voxels(grid.voxelCount(), 1));
  for (const ArgumentCase& tried : argumentCases()) {
    const auto requireWords = [&](const std::string& value, const std::string& more) {
      const std::string expression = fmt::format(fmt::runtime(tried.call), value);
      const std::string message = trial.failureOf(expression);
      for (const std::string& words : {tried.operation, tried.argument, more}) {
        CHECK_MESSAGE(message.find(words) != std::string::npos, expression, " gave \"", message, "\", without ", words);
      }
    };
    for (const std::string& value : tried.wrong) requireWords(value, "must be");
    if (!tried.limit.empty()) requireWords(tried.tooLarge, "limit of " + tried.limit);
  }
  trial.expectNumber("volume(a)", 20);
  trial.run();
}

}  // namespace voxql::test
