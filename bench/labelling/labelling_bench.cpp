#include <fmt/format.h>

#include <algorithm>

#include "labelling/patterns.hpp"
#include "labelling/pointer_jumping.hpp"
#include "support/harness.hpp"

namespace voxql::bench {
namespace {

constexpr const char* labellingUsage =
    R"(Times labelling by pointer jumping beside voxql's union-find, and checks both against a flood fill.

  labelling_bench [--device auto|gpu|cpu|INDEX] [--plane SIZE] [--volume SIZE] [--hard SIZE]

The methods are compared on a plane of 2048x2048 and a volume of 240x240x155; on a CPU, 512x512 and 96x96x64.
Union-find alone then labels the hardest patterns, on 240x240x155.)";

Measurement measureUnionFind(Session& session, const Image& mask, const std::vector<std::uint32_t>& expected) {
  Measurement measured = measure(session, mask, {"lcc(a)", "max(result)"});
  const auto same = [](float found, std::uint32_t label) { return found == static_cast<float>(label); };
  requireRight(std::ranges::equal(measured.result.images.at("result").voxels<float>(), expected, same), "lcc");
  return measured;
}

void compareMethods(Session& session, Device& device, const char* pattern, const Grid& grid) {
  const Image mask = drawPattern(pattern, grid);
  const std::vector<std::uint32_t> expected = floodLabels(mask);
  std::string row = fmt::format("| {} | {} |", pattern, sizeText(grid));
  for (const RootWrites writes : {RootWrites::plain, RootWrites::atomic}) {
    const JumpingResult jumped = labelByJumping(device, mask, writes);
    requireRight(jumped.labels == expected, "pointer jumping");
    row += fmt::format(" {} | {:.2f} | {:.3f} |", jumped.rounds, jumped.milliseconds,
                       jumped.reconnectMilliseconds / jumped.rounds);
  }
  fmt::print("{} {:.3f} |\n", row, measureUnionFind(session, mask, expected).milliseconds);
}

void timeLabelling(const Flags& flags) {
  Session session = openSession(flags);
  Device device(deviceOptions(flags));
  const bool onCpu = device.info().type == "cpu";
  const Grid scan = Grid::volume(240, 240, 155);
  const Grid plane = flags.grid("--plane", onCpu ? Grid::plane(512, 512) : Grid::plane(2048, 2048));
  const Grid volume = flags.grid("--volume", onCpu ? Grid::volume(96, 96, 64) : scan);
  const Grid hard = flags.grid("--hard", scan);

  fmt::print("Pointer jumping and union-find on {}\n\n", device.info().name);
  fmt::print(
      "| pattern | size | plain writes: rounds | ms | ms a reconnection "
      "| `atomic_max`: rounds | ms | ms a reconnection | union-find, ms |\n"
      "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n");
  for (const Grid& grid : {plane, volume}) {
    for (const char* pattern : {"blobs", "noise", "spiral"}) compareMethods(session, device, pattern, grid);
  }

  fmt::print("\n`lcc` of hard patterns, {}\n\n", sizeText(hard));
  fmt::print("| pattern | components | launches | ms |\n| --- | ---: | ---: | ---: |\n");
  for (const char* pattern : {"spiral", "checkerboard", "snake", "noise"}) {
    const Image mask = drawPattern(pattern, hard);
    const Measurement measured = measureUnionFind(session, mask, floodLabels(mask));
    fmt::print("| {} | {} | {} | {:.3f} |\n", pattern, measured.result.number("summary"), measured.launches,
               measured.milliseconds);
  }
}

}  // namespace
}  // namespace voxql::bench

int main(int argc, char** argv) {
  return voxql::bench::runBenchmark(argc, argv, voxql::bench::labellingUsage, voxql::bench::timeLabelling);
}
