#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace voxql::cli {
namespace {

/// Takes a number off the front of `text`.
template <typename Number>
bool takeNumber(std::string_view& text, Number& number) {
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return fault == std::errc{};
}

ValueReader assignIn(TextMap& map, const std::string& form) {
  return [&map, form](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error(fmt::format("\"{}\" is not of the form {}", text, form));
    map[text.substr(0, equals)] = text.substr(equals + 1);
  };
}

std::vector<double> readSpacing(const std::string& text) {
  const auto refusal = [&] {
    return Error(fmt::format("\"{}\" is not two or three positive numbers of mm, such as 0.5,0.5,2", text));
  };
  std::vector<double> spacing;
  for (std::string_view rest = text;; rest.remove_prefix(1)) {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    double step = 0;
    if (!takeNumber(rest, step) || !(step > 0) || !std::isfinite(step)) throw refusal();
    spacing.push_back(step);
    if (rest.empty()) break;
    if (!rest.starts_with(',')) throw refusal();
  }
  if (spacing.size() != 2 && spacing.size() != 3) throw refusal();
  return spacing;
}

std::uint64_t readByteSize(const std::string& text) {
  const std::string upper = upperCase(text);
  std::string_view rest = upper;
  double bytes = 0;
  const bool hasNumber = takeNumber(rest, bytes);
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  const std::size_t unit = rest.empty() ? std::string_view::npos : std::string_view("KMGT").find(rest.front());
  if (unit != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * (static_cast<int>(unit) + 1));
    rest.remove_prefix(rest.substr(1) == "IB" ? 2 : 1);
  }
  if (!hasNumber || !(rest.empty() || rest == "B") || !(bytes >= 1 && bytes < 0x1p64)) {
    throw Error(fmt::format("\"{}\" is not a size above 0, such as 200M or 4G", text));
  }
  return static_cast<std::uint64_t>(bytes);
}

int readRepeatCount(const std::string& text) {
  if (text.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(fmt::format("\"{}\" is not a whole number from 0 up", text));
  }
  std::string_view digits = text;
  std::uint64_t count = 0;
  if (!takeNumber(digits, count) || count > limits::repeats) {
    throw Error(fmt::format("{} is past the limit of {} repeats", text, limits::repeats));
  }
  return static_cast<int>(count);
}

}  // namespace

ValueReader storeIn(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}

void addParameterOptions(Command command, Invocation& invocation) {
  command.option("--set", "KEY=VALUE", "Replace $KEY and ${KEY} inside strings",
                 assignIn(invocation.runOptions.settings, "KEY=VALUE"), Presence::repeatable);
  command.option("--let", "name=VALUE", "Override a top-level `let name = <literal>`",
                 assignIn(invocation.runOptions.lets, "name=VALUE"), Presence::repeatable);
}

void addEngineOptions(Command command, Invocation& invocation) {
  command.option("--device", "DEVICE", "auto (the default), gpu, cpu, or an index from `voxql devices`",
                 storeIn(invocation.sessionOptions.device));
  command.option("--spacing", "X,Y[,Z]", "Replace the spacing of the inputs, in mm",
                 [&](const std::string& text) { invocation.runOptions.spacing = readSpacing(text); });
  command.option("--memory-limit", "SIZE", "Bound device memory, such as 200M or 4G",
                 [&](const std::string& text) { invocation.sessionOptions.memoryLimit = readByteSize(text); });
  command.flag("--no-optimize", "Turn every rewrite and fusion off", [&] { invocation.runOptions.optimize = false; });
}

void addReportOptions(Command command, Invocation& invocation) {
  command.flag("--json", "Print only VoxLogicA's JSON object", invocation.outputs.json);
  command.option("--report", "FILE|-", "Write voxql's JSON report; with - it is all of standard output",
                 storeIn(invocation.outputs.report));
}

void addSingleRunOptions(Command command, Invocation& invocation) {
  command.option("--repeat", "N", "Evaluate N more times and report the median compute time",
                 [&](const std::string& text) { invocation.runOptions.repeat = readRepeatCount(text); });
  command.flag("--profile", "Print the time, bytes and source line of each launch", invocation.outputs.profile);
  command.option("--trace", "FILE", "Write the launches as a Chrome trace", storeIn(invocation.outputs.trace));
  command.option("--html", "PAGE", "Write a page with the slices, the saved masks and the printed values",
                 storeIn(invocation.outputs.page));
  command.flag("--watch", "Run again at each save of the file or its imports", invocation.watch);
}

Outputs outputsAskedFor(const std::vector<std::string>& arguments) {
  Outputs outputs;
  const auto end = std::ranges::find(arguments, "--");
  for (auto word = arguments.begin(); word != end; ++word) {
    if (*word == "--json") outputs.json = true;
    if (word->starts_with("--report=")) outputs.report = word->substr(word->find('=') + 1);
    if (*word == "--report" && word + 1 != end && !word[1].starts_with("--")) outputs.report = word[1];
  }
  return outputs;
}

}  // namespace voxql::cli
