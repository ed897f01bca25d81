#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "cli/progress.hpp"
#include "cli/streams.hpp"
#include "core/invariant.hpp"

namespace voxql::cli {
namespace {

Analysis analyse(Invocation& invocation, RunDisplay& display) {
  RunOptions options = invocation.runOptions;
  const bool printsJson = invocation.outputs.json || invocation.outputs.report == "-";
  if (!printsJson || errorsGoToTerminal() || !standardStreamsMeet()) {
    options.progress = [&](const Progress& progress) {
      display.show(invocation.file, progress);
      return true;
    };
  }
  try {
    if (invocation.file.empty()) {
      throw Error("no specification was given", {}, "Usage: voxql FILE.imgql. `voxql --help` lists the options.");
    }
    return Analysis(Specification::fromFile(invocation.file), std::move(options));
  } catch (...) {
    guardOutputs(invocation, {});
    throw;
  }
}

/// `job` fills the report, and returns the last line of the log.
int publishOutcome(Invocation& invocation, std::string (*job)(Invocation&, const Analysis&, Report&)) {
  // The guard drops a path for this run alone.
  const Outputs asked = invocation.outputs;
  Report report;
  std::string summary;
  try {
    RunDisplay display;
    const Analysis analysis = analyse(invocation, display);
    guardOutputs(invocation, analysis.outline());
    if (asked.json && asked.report == "-") throw Error("--json and --report - cannot both have standard output");
    summary = job(invocation, analysis, report);
  } catch (...) {
    report.error = currentError();
  }
  const int status = publish(invocation, std::move(report), summary);
  invocation.outputs = asked;
  return status;
}

std::string runJob(Invocation& invocation, const Analysis& analysis, Report& report) {
  report = invocation.session().run(analysis);
  if (report.device.name.empty()) return "done";
  return fmt::format("done: {:.2f} ms of compute on {}", report.timing.compute, report.device.name);
}

std::string checkJob(Invocation& invocation, const Analysis& analysis, Report& report) {
  analysis.requireValid();
  report.warnings = analysis.outline().warnings;
  return invocation.file + ": ok";
}

}  // namespace

int runCommand(Invocation& invocation) {
  invocation.sessionOptions.cacheResults = invocation.watch;
  invocation.sessionOptions.profile = invocation.outputs.profile || !invocation.outputs.trace.empty();
  const auto runOnce = [&] { return publishOutcome(invocation, runJob); };
  if (invocation.file.empty()) return runOnce();
  try {
    invocation.session();
  } catch (...) {
    // The run tries again, and reports it.
    return runOnce();
  }
  if (!invocation.watch) return runOnce();
  watch(invocation, runOnce);
}

int checkCommand(Invocation& invocation) { return publishOutcome(invocation, checkJob); }

int planCommand(Invocation& invocation) {
  Session& session = invocation.session();
  const PlanFormat format = invocation.dot ? PlanFormat::dot : PlanFormat::text;
  writeStandardOutput(session.plan(Specification::fromFile(invocation.file), invocation.runOptions, format));
  return 0;
}

}  // namespace voxql::cli
