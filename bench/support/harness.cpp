#include "support/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace voxql {

EmbeddedFiles benchKernelFiles();

namespace bench {

std::string Flags::text(const std::string& name, const std::string& otherwise) const {
  const auto found = values.find(name);
  return found == values.end() ? otherwise : found->second;
}

Grid Flags::grid(const std::string& name, const Grid& otherwise) const {
  const std::string size = text(name, sizeText(otherwise));
  std::istringstream stream(size);
  Grid grid;
  char times = 0;
  stream >> grid.size[0] >> times >> grid.size[1];
  grid.dimension = stream >> times >> grid.size[2] ? 3 : 2;
  if (sizeText(grid) != size || *std::min_element(grid.size.begin(), grid.size.begin() + grid.dimension) < 2) {
    throw std::runtime_error(fmt::format("{} takes a size such as 512x512 or 64x64x40, not {}", name, size));
  }
  return grid;
}

int runBenchmark(int argc, char** argv, const std::string& usage, const std::function<void(const Flags&)>& body) {
  Flags flags;
  for (int index = 1; index < argc; index += 2) {
    const std::string name = argv[index];
    if (index + 1 == argc || usage.find("[" + name + " ") == std::string::npos) {
      fmt::print(name == "--help" ? stdout : stderr, "{}\n", usage);
      return name == "--help" ? 0 : 1;
    }
    flags.values[name] = argv[index + 1];
  }
  try {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    body(flags);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

std::string sizeText(const Grid& grid) {
  const std::string plane = fmt::format("{}x{}", grid.size[0], grid.size[1]);
  return grid.dimension == 2 ? plane : fmt::format("{}x{}", plane, grid.size[2]);
}

void requireRight(bool right, const std::string& what) {
  if (!right) throw std::runtime_error(what + " does not give what the plain loop gives");
}

double medianMilliseconds(const std::function<double()>& measure) {
  std::vector<double> times;
  for (double spent = 0; times.size() < 15 && spent < 1000;) {
    spent += millisecondsOf([&] { times.push_back(measure()); });
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

Session openSession(const Flags& flags) {
  Session session({.device = flags.text("--device", "auto"), .cacheResults = false, .profile = true});
  // Waits for the driver to start, before a Device is opened beside it.
  session.device();
  return session;
}

Measurement measure(Session& session, const Image& image, const Timed& timed) {
  constexpr int timedLine = 2;
  const std::string text = fmt::format("let u = intensity(m) let a = u >. 0\nlet result = {}\nprint \"summary\" {}\n",
                                       timed.expression, timed.reader.empty() ? "result" : timed.reader);
  RunOptions options;
  options.images["m"] = session.upload(image);
  if (!timed.reader.empty()) options.want = {"result"};
  // So that each chain gets a kernel of its own.
  options.repeat = 1;
  Measurement measurement{.result = session.run(text, options)};
  options.repeat = 0;
  options.want.clear();
  measurement.milliseconds = medianMilliseconds([&] {
    std::vector<LaunchProfile> launches = session.run(text, options).profile;
    std::erase_if(launches, [](const LaunchProfile& launch) { return launch.location.line != timedLine; });
    if (launches.empty()) throw std::runtime_error("the profile has no launch for " + timed.expression);
    measurement.launches = launches.size();
    return launches.back().startMs + launches.back().durationMs - launches.front().startMs;
  });
  return measurement;
}

DeviceOptions deviceOptions(const Flags& flags) {
  return {.choice = flags.text("--device", "auto"), .profile = true, .extraFiles = benchKernelFiles()};
}

}  // namespace bench
}  // namespace voxql
