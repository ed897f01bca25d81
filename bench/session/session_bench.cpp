// Times what an embedding program waits for in a warm session: a new image, and a new threshold on an uploaded one.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "core/voxel_types.hpp"
#include "voxql/voxql.hpp"

namespace {

constexpr const char* usage = R"(usage: session_bench SPEC SCAN [NAME [WANT [TEXT [DEVICE [RUNS]]]]]
  SCAN    an image file, which is bound as int16 voxels in ordinary memory
  NAME    the name to bind it to (image)
  WANT    the mask to return (tumour)
  TEXT    text in SPEC that ends in the number to change (resemblance = 0.6)
  DEVICE  as --device (auto)
  RUNS    timed runs of each kind (50)
)";

struct Sample {
  double wallMs = 0;
  voxql::Timing timing;
  voxql::Statistics stats;
  std::size_t maskVoxels = 0;
};

class Bench {
 public:
  Bench(const std::string& device, std::string name, const std::string& want)
      : session_({.device = device}), name_(std::move(name)) {
    options_.want = {want};
  }

  voxql::Session& session() { return session_; }

  Sample time(const voxql::Specification& specification, const std::variant<voxql::Image, voxql::ImageHandle>& image) {
    options_.images.insert_or_assign(name_, image);
    const auto start = std::chrono::steady_clock::now();
    const voxql::Result result = session_.run(specification, options_);
    const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
    const auto mask = result.images.begin()->second.voxels<std::uint8_t>();
    return {wall.count(), result.timing, result.stats, std::accumulate(mask.begin(), mask.end(), std::size_t{0})};
  }

 private:
  voxql::Session session_;
  std::string name_;
  voxql::RunOptions options_;
};

void printSample(const std::string& label, const Sample& sample) {
  const auto& [wallMs, timing, stats, maskVoxels] = sample;
  fmt::print("  {:<7}{:9.3f} ms (load {:.3f}, plan {:.3f}, build {:.3f}, compute {:.3f}, save {:.3f}); ", label, wallMs,
             timing.load, timing.plan, timing.build, timing.compute, timing.save);
  fmt::print("{} launches, {} cache hits, {} voxels\n", stats.launches, stats.cacheHits, maskVoxels);
}

/// Run 0 warms the session, and is left out of the median.
void measure(const char* title, int runs, const std::function<Sample(int)>& run) {
  constexpr int shown = 5;
  fmt::print("{}\n", title);
  printSample("warm-up", run(0));
  std::vector<Sample> samples;
  for (int index = 1; index <= runs; ++index) {
    samples.push_back(run(index));
    if (index <= shown) printSample(fmt::format("run {}", index), samples.back());
  }
  std::ranges::sort(samples, {}, &Sample::wallMs);
  printSample("median", samples[samples.size() / 2]);
  printSample("slowest", samples.back());
}

std::vector<std::int16_t> asInt16(const voxql::Image& image) {
  if (image.channels() != 1) throw voxql::Error("SCAN must have one channel");
  std::vector<std::int16_t> voxels(image.grid().voxelCount());
  voxql::withVoxelType(image.type(), [&]<typename T>(T) {
    std::ranges::transform(image.voxels<T>(), voxels.begin(), [](T value) {
      return static_cast<std::int16_t>(std::clamp(static_cast<double>(value), -32768.0, 32767.0));
    });
  });
  return voxels;
}

void benchmark(const std::vector<std::string>& arguments) {
  const auto argument = [&](std::size_t index, const char* otherwise) -> std::string {
    return index < arguments.size() ? arguments[index] : otherwise;
  };
  const auto specification = voxql::Specification::fromFile(arguments[0]);
  const std::string text = argument(4, "resemblance = 0.6");
  const std::size_t textStart = specification.text.find(text);
  const std::size_t digits = text.size() - (text.find_last_not_of("0123456789.") + 1);
  if (textStart == std::string::npos || digits == 0) {
    throw voxql::Error(fmt::format("TEXT, \"{}\", must stand in SPEC and end in a number", text));
  }
  const std::size_t numberStart = textStart + text.size() - digits;
  const double number = std::stod(specification.text.substr(numberStart, digits));
  const int runs = std::max(std::stoi(argument(6, "50")), 1);

  const voxql::Image scan = voxql::readImage(arguments[1]).image;
  const std::vector<std::int16_t> original = asInt16(scan);
  Bench bench(argument(5, "auto"), argument(2, "image"), argument(3, "tumour"));
  fmt::print("{}\n", bench.session().device().name);

  std::vector<std::int16_t> voxels = original;
  measure("A buffer that the session has not seen", runs, [&](int run) {
    voxels[(voxels.size() / 2 + run) % voxels.size()] ^= 1;
    return bench.time(specification, voxql::Image::view(voxels.data(), scan.grid()));
  });

  const voxql::ImageHandle handle = bench.session().upload(voxql::Image::view(original.data(), scan.grid()));
  measure("A handle, with a threshold not used before", runs, [&](int run) {
    voxql::Specification edited = specification;
    edited.text.replace(numberStart, digits, fmt::format("{}", number * (1 + 0.1 * run / runs)));
    return bench.time(edited, handle);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 8) {
    std::fputs(usage, stderr);
    return 1;
  }
  benchmark({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
