// `voxql devices`, and the known answers of its --test.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/invocation.hpp"
#include "cli/streams.hpp"
#include "core/invariant.hpp"
#include "core/text.hpp"

namespace voxql::cli {
namespace {

/// Sums are exact, so one of these changes with any bit of any voxel.
constexpr const char* testDefinitions = R"(
let u = intensity(scan)
let v = u * 0.37
let a = u > 560
let b = u < 300
let ofImage(image) = sum(image * (1 + (x + (y + z))), tt)
let ofMask(mask) = sum(1 + (x + (y * z)), mask)
)";

struct KnownAnswer {
  const char* name;
  const char* expression;
  double value;
};

constexpr KnownAnswer knownAnswers[] = {
    {"division and roots", "ofImage(sqrt(v) / (u + 1))", 154518.6716921404},
    {"exp and log", "ofImage(exp(log(v + 1) * 0.5))", 67078330.46822357},
    {"numbers", "sqrt(max(v)) / std(v, a)", 0.5071705589325992},
    {"morphology", "ofMask(near(interior(near(a, 6))) \\ b)", 11489916},
    {"components", "ofImage(lcc(a)) + ofMask(through(border, b))", 13391061},
    {"distances", "ofImage(dt(a))", 4358841.393808365},
    {"balls", "ofMask(dilate(u > 985, 9))", 10504199},
    {"ranks", "ofImage(percentiles(u, a, 0.5) + percentiles(v, b, 0))", -5355175.09776777},
    {"quantiles", "quantile(v, a, 0.333)", 243.08999633789062},
    {"otsu", "ofMask(otsu(v, tt, 64))", 10180293},
    {"texture", "ofImage(crossCorrelation(2, v, v, a, min(v), max(v), 24))", 695525.5896478526},
    {"filters", "ofImage(gaussian(median(v, 1), 1.5))", 935929351.7286987},
    {"regions", "sum(for r in regions(a, 6) do avg(v, r))", 135344.1194233845},
};

/// Slopes with noise, from whole numbers alone.
Image testScan() {
  Grid grid = Grid::volume(71, 45, 23);
  grid.spacing = {0.75, 1, 1.5};
  Image scan(grid, VoxelType::int16);
  std::uint32_t index = 0;
  for (std::int16_t& voxel : scan.voxels<std::int16_t>()) {
    const std::uint32_t x = index % 71, y = index / 71 % 45, z = index / (71 * 45);
    voxel = static_cast<std::int16_t>((x * 29 + y * y + z * 41) % 700 + (index * index * 2654435761U >> 8) % 300);
    ++index;
  }
  return scan;
}

/// Empty if the device gives every answer.
std::string faultsOf(const DeviceInfo& device) try {
  std::string text = testDefinitions, faults;
  for (const KnownAnswer& known : knownAnswers) text += fmt::format("print \"{}\" {}\n", known.name, known.expression);
  RunOptions options;
  options.images["scan"] = testScan();
  const Result result = Session({.device = std::to_string(device.index)}).run(text, options);
  for (const KnownAnswer& known : knownAnswers) {
    const double found = result.number(known.name);
    if (found != known.value) faults += fmt::format("   FAILED: {} gave {}, not {}\n", known.name, found, known.value);
  }
  return faults;
} catch (...) {
  return fmt::format("   FAILED: {}\n", currentError().what());
}

}  // namespace

int devicesCommand(Invocation& invocation) {
  bool isSound = true;
  for (const DeviceInfo& device : listDevices()) {
    std::string text = fmt::format("{}  {}  {}  {}  ({}, driver {})\n", device.index, device.type, device.name,
                                   byteText(device.memoryBytes), device.platform, device.driver);
    for (const std::string& note : device.notes) text += fmt::format("   {}\n", note);
    if (!device.unusable.empty()) text += fmt::format("   cannot be used: {}\n", device.unusable);
    writeStandardOutput(text);
    if (!invocation.testsDevices || !device.unusable.empty()) continue;
    const std::string faults = faultsOf(device);
    writeStandardOutput(
        faults.empty() ? fmt::format("   passed: all {} answers are right to the last bit\n", std::size(knownAnswers))
                       : faults);
    isSound &= faults.empty();
  }
  return isSound ? 0 : 1;
}

}  // namespace voxql::cli
