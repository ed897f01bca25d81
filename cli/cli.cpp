#include "cli/cli.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/batch.hpp"
#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/output_guard.hpp"
#include "cli/publish.hpp"
#include "cli/streams.hpp"
#include "language/reference.hpp"
#include "voxql/version.hpp"

// Defined only where LeakSanitizer is linked in.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_do_leak_check();

namespace voxql::cli {
namespace {

void addMainOptions(Command command, Invocation& invocation) {
  command.argument("FILE", "The ImgQL specification to run", storeIn(invocation.file), Presence::optional);
  addParameterOptions(command, invocation);
  addReportOptions(command, invocation);
  addEngineOptions(command, invocation);
  addSingleRunOptions(command, invocation);
  command.textFlag("--ops", "List the operators with their types", operatorListing);
  command.textFlag("--version", "Show the version", [] { return "voxql " + std::string(version()) + "\n"; });
  command.ignoredFlag("--sequential");
  command.ignoredFlag("--performancetest");
}

void addSubcommands(CommandLine& commandLine, Invocation& invocation) {
  Command check = commandLine.add("check", "Parse and type-check a specification, with no image and no device",
                                  [&] { return checkCommand(invocation); });
  check.argument("FILE", "The ImgQL specification to check", storeIn(invocation.file));
  addParameterOptions(check, invocation);
  addReportOptions(check, invocation);

  Command plan = commandLine.add("plan", "Show what a run would launch", [&] { return planCommand(invocation); });
  plan.argument("FILE", "The ImgQL specification to plan", storeIn(invocation.file));
  plan.flag("--dot", "Print the graph for Graphviz", invocation.dot);
  addParameterOptions(plan, invocation);
  addEngineOptions(plan, invocation);

  addCohortCommands(commandLine, invocation);
  commandLine.add("devices", "List the OpenCL devices", devicesCommand);
}

/// A refused command line still gets the JSON that it asks for, unless the report would replace a file that it names.
int publishMisuse(Invocation& invocation, const std::vector<std::string>& arguments) {
  Report report{.error = currentError()};
  invocation.outputs = outputsAskedFor(arguments);
  std::string& path = invocation.outputs.report;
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
  // VoxLogicA has no subcommands, so its scripts may name a file anything.
  const bool asVoxLogicA = argc > 0 && std::filesystem::path(argv[0]).stem() == "VoxLogicA";
  CommandLine commandLine(asVoxLogicA ? "VoxLogicA" : "voxql",
                          "voxql runs ImgQL specifications on 2D and 3D images, on an OpenCL device.",
                          [&] { return runCommand(invocation); });
  addMainOptions(commandLine.main(), invocation);
  if (!asVoxLogicA) addSubcommands(commandLine, invocation);

  Action action;
  try {
    action = commandLine.parse(arguments);
  } catch (...) {
    return publishMisuse(invocation, arguments);
  }
  return action();
} catch (...) {
  writeError(currentError());
  return 1;
}

}  // namespace

int run(int argc, char** argv) {
  Invocation invocation;
  return execute(argc, argv, invocation);
}

void runAndExit(int argc, char** argv) {
  // A sanitizer has to see the teardown.
  if (__lsan_do_leak_check != nullptr) std::exit(run(argc, argv));
  Invocation invocation;
  const int status = execute(argc, argv, invocation);
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace voxql::cli
