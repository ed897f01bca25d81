#include "cli/cli.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/invocation.hpp"
#include "cli/streams.hpp"
#include "core/invariant.hpp"

// Defined only where LeakSanitizer is linked in.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_do_leak_check();

namespace voxql::cli {
namespace {

/// A refused command line still gets the JSON that it asks for, unless the report would replace a file that it names.
int publishMisuse(Invocation& invocation, const std::vector<std::string>& arguments) {
  Report report{.error = currentError()};
  std::string& path = (invocation.outputs = {}).report;
  const auto end = std::ranges::find(arguments, "--");
  for (auto word = arguments.begin(); word != end; ++word) {
    if (*word == "--json") invocation.outputs.json = true;
    if (word->starts_with("--report=")) path = word->substr(word->find('=') + 1);
    if (*word == "--report" && word + 1 != end && !word[1].starts_with("--")) path = word[1];
  }
  if (path != "-" && std::ranges::count(arguments, path) > 1) path.clear();
  try {
    guardOutputs(invocation, {});
  } catch (const Error&) {
    // The misuse is the error to report.
  }
  return publish(invocation, std::move(report));
}

int execute(int argc, char** argv, Invocation& invocation) try {
  prepareStreams();
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  const bool asVoxLogicA = argc > 0 && std::filesystem::path(argv[0]).stem() == "VoxLogicA";
  Action action;
  try {
    action = readCommandLine(asVoxLogicA, arguments, invocation);
  } catch (...) {
    return publishMisuse(invocation, arguments);
  }
  return action(invocation);
} catch (...) {
  writeError(currentError());
  return 1;
}

}  // namespace

void runAndExit(int argc, char** argv) {
  auto invocation = std::make_unique<Invocation>();
  const int status = execute(argc, argv, *invocation);
  // A sanitizer has to see the teardown.
  if (__lsan_do_leak_check != nullptr) {
    invocation.reset();
    std::exit(status);
  }
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace voxql::cli
