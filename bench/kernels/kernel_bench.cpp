#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/plain_loops.hpp"
#include "support/harness.hpp"

namespace voxql::bench {
namespace {

constexpr const char* kernelUsage =
    R"(Times single operators beside a plain C++ loop and a device copy of the same bytes, and checks their values.

  kernel_bench [--device auto|gpu|cpu|INDEX] [--scan SIZE] [--image SIZE] [--board SIZE]

The sizes are of the scan for median and geodesic, the float32 image and Life's board. They are 240x240x155,
512x512x512 and 16384x16384 by default; on a CPU the last two are 256x256x256 and 4096x4096.)";

constexpr int histogramBins = 256;
constexpr int lifeGenerations = 8;

template <typename T, typename Function>
Image imageOf(const Grid& grid, Function valueAt) {
  Image image(grid, voxelTypeOf<T>());
  const std::span<T> voxels = image.voxels<T>();
  for (std::size_t index = 0; index < voxels.size(); ++index) voxels[index] = static_cast<T>(valueAt(index));
  return image;
}

template <typename T, typename Expected>
bool holds(const Measurement& measured, const Expected& expected) {
  return std::ranges::equal(measured.result.images.at("result").voxels<T>(), expected);
}

class KernelBench {
 public:
  explicit KernelBench(const Flags& flags) : session_(openSession(flags)), device_(deviceOptions(flags)) {}

  const DeviceInfo& device() const { return device_.info(); }

  void median(const Grid& grid) {
    const Image image = imageOf<std::int16_t>(grid, [](std::size_t index) { return randomBits(index) % 4096; });
    const Measurement measured = measure(session_, image, {"median(u, 1)", "max(result)"});
    std::vector<std::int16_t> expected;
    const double loop = millisecondsOf([&] { expected = plainMedian(grid, image.voxels<std::int16_t>()); });
    requireRight(holds<float>(measured, expected), "median");
    printRow("`median`, radius 1, int16", grid, measured.milliseconds, loop, image.byteCount());
  }

  void histogram(const std::string& kind, const Image& image) {
    const Measurement measured = measure(session_, image, {fmt::format("histogram(u, tt, 0, 1, {})", histogramBins)});
    std::vector<double> expected;
    const double loop = millisecondsOf([&] { expected = plainHistogram(image.voxels<float>(), histogramBins); });
    requireRight(measured.result.value("summary") == Value(expected), "histogram");
    printRow(fmt::format("`histogram`, {} bins, {} float32", histogramBins, kind), image.grid(), measured.milliseconds,
             loop, image.byteCount());
  }

  void haar(const Image& image) {
    const Measurement measured = measure(session_, image, {"haar(u)", "max(result)"});
    std::vector<float> expected;
    const double loop = millisecondsOf([&] { expected = plainHaar(image.grid(), image.voxels<float>()); });
    requireRight(holds<float>(measured, expected), "haar");
    printRow("`haar`, float32", image.grid(), measured.milliseconds, loop, image.byteCount());
  }

  void argmax(const Image& image) {
    const Measurement measured = measure(session_, image, {"argmax(u, tt)", "volume(result)"});
    std::size_t best = 0;
    const double loop = millisecondsOf([&] { best = plainArgmax(image.voxels<float>()); });
    const bool marked = measured.result.images.at("result").voxels<std::uint8_t>()[best] == 1;
    requireRight(marked && measured.result.number("summary") == 1, "argmax");
    printRow("`argmax`, float32", image.grid(), measured.milliseconds, loop, image.byteCount());
  }

  void life(const Grid& grid) {
    const Image board = imageOf<std::uint8_t>(grid, [](std::size_t index) { return randomShare(index) < 0.35; });
    const Measurement measured =
        measure(session_, board, {fmt::format("life(a, {})", lifeGenerations), "volume(result)"});
    std::vector<std::uint8_t> expected;
    const double loop =
        millisecondsOf([&] { expected = plainLife(grid, board.voxels<std::uint8_t>(), lifeGenerations); });
    requireRight(holds<std::uint8_t>(measured, expected), "life");
    printRow("`life`, one step", grid, measured.milliseconds / lifeGenerations, loop / lifeGenerations,
             (grid.voxelCount() + 7) / 8);
  }

  /// From a ball to one side, through an ellipsoid the size of a brain with a cleft down most of its middle.
  void geodesic(const Grid& grid) {
    const Image image = imageOf<std::uint8_t>(grid, [&grid](std::size_t index) {
      const auto along = [&](std::size_t axis, std::size_t stride) {
        return static_cast<double>(index / stride % grid.size[axis]) / static_cast<double>(grid.size[axis]) - 0.5;
      };
      const double x = along(0, 1), y = along(1, grid.size[0]), z = along(2, grid.size[0] * grid.size[1]);
      if (std::hypot(x - 0.15, y - 0.1, z * 0.65) < 0.09) return 2;
      return std::hypot(x / 0.29, y / 0.35, z / 0.44) < 1 && (std::abs(x) > 0.01 || z < -0.1) ? 1 : 0;
    });
    const Measurement measured = measure(session_, image, {"geodesic(u > 1, a)", "max(result)"});
    std::vector<double> expected;
    const double loop = millisecondsOf([&] { expected = plainGeodesic(grid, image.voxels<std::uint8_t>()); });
    const auto isClose = [](double ours, double plain) {
      return std::isinf(plain) ? ours > 1e19 : std::abs(ours - plain) <= 1e-6 * plain;
    };
    requireRight(std::ranges::equal(measured.result.images.at("result").voxels<float>(), expected, isClose),
                 "geodesic");
    printRow("`geodesic`, through a fifth of the voxels", grid, measured.milliseconds, loop, 4 * grid.voxelCount());
  }

 private:
  double copyMilliseconds(std::size_t bytes) {
    const auto count = static_cast<std::uint32_t>((bytes + 15) / 16);
    const Buffer from = device_.allocate(std::size_t{16} * count);
    const Buffer to = device_.allocate(from.bytes());
    // Memory that was never written can read faster than it should.
    device_.write(from, std::vector<std::byte>(from.bytes(), std::byte{1}));
    const auto copy = [&] {
      device_.launch({"kernels/copy", "copy"}, device_.groupsFor(count), {from, count, to});
      return device_.takeRecords().back().durationMs;
    };
    copy();
    return medianMilliseconds(copy);
  }

  void printRow(const std::string& name, const Grid& grid, double ours, double loop, std::size_t bytes) {
    const double copy = copyMilliseconds(bytes);
    fmt::print("| {} | {} | {:.3f} | {:.1f} | {:.3f} | {:.2f} | {:.1f} |\n", name, sizeText(grid), ours, loop, copy,
               ours / copy, static_cast<double>(grid.voxelCount()) / ours / 1e6);
  }

  Session session_;
  Device device_;
};

void timeKernels(const Flags& flags) {
  KernelBench bench(flags);
  const bool onCpu = bench.device().type == "cpu";
  const Grid scan = flags.grid("--scan", Grid::volume(240, 240, 155));
  const Grid grid = flags.grid("--image", onCpu ? Grid::volume(256, 256, 256) : Grid::volume(512, 512, 512));
  const Grid board = flags.grid("--board", onCpu ? Grid::plane(4096, 4096) : Grid::plane(16384, 16384));
  fmt::print("Single operators on {}\n\n", bench.device().name);
  fmt::print(
      "| operator | size | voxql, ms | C++ loop, ms | device copy, ms | voxql / copy | 10^9 voxels a second |\n");
  fmt::print("| --- | --- | ---: | ---: | ---: | ---: | ---: |\n");
  bench.median(scan);
  bench.geodesic(scan);
  const Image noise = imageOf<float>(grid, randomShare);
  bench.histogram("random", noise);
  bench.histogram("uniform", imageOf<float>(grid, [](std::size_t) { return 0.3; }));
  bench.haar(noise);
  bench.argmax(noise);
  bench.life(board);
}

}  // namespace
}  // namespace voxql::bench

int main(int argc, char** argv) {
  return voxql::bench::runBenchmark(argc, argv, voxql::bench::kernelUsage, voxql::bench::timeKernels);
}
