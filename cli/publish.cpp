#include "cli/publish.hpp"

#include <new>

#include "cli/streams.hpp"
#include "core/atomic_file.hpp"
#include "page/pages.hpp"
#include "report/json.hpp"
#include "report/log.hpp"

namespace voxql::cli {
namespace {

/// Keeps an earlier error too, since it is the one to mend first.
void addCurrentError(Report& report) {
  const Error added = currentError();
  if (!report.error) {
    report.error = added;
    return;
  }
  const Error first = *report.error;
  const char* const lineBreak = first.details().empty() ? "" : "\n";
  report.error = Error(first.cause(), first.location(), first.details() + lineBreak + added.what());
}

/// Returns whether a file was written.
bool writeReportFile(const std::string& path, Report& report) {
  if (path.empty() || path == "-") return false;
  try {
    writeFileAtomically(path, report.toJson());
    return true;
  } catch (...) {
    addCurrentError(report);
    return false;
  }
}

std::string fullLog(const Invocation& invocation, const Report& report, const std::string& summary) {
  const auto elapsed = std::chrono::steady_clock::now() - invocation.start;
  const std::int64_t ms = std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count();
  std::string log = reportLog(report, ms);
  if (report.error) return log;
  if (invocation.outputs.profile) log += logLines(ms, "info", profileTable(report.profile));
  return log + logLines(ms, "info", summary);
}

/// An error must reach a person also when a script swallows the log, but not twice, and never inside JSON.
void writeStreams(const Invocation& invocation, const Report& report, const std::string& summary) {
  const Outputs& outputs = invocation.outputs;
  bool errorIsShown = standardStreamsMeet();
  if (outputs.report == "-") {
    writeStandardOutput(report.toJson());
    if (outputs.profile && !report.error) writeStandardError(profileTable(report.profile));
  } else if (outputs.json) {
    writeStandardOutput(voxLogicaJson(report, fullLog(invocation, report, summary)));
    errorIsShown = true;
  } else {
    writeStandardOutput(fullLog(invocation, report, summary));
  }
  if (report.error && !errorIsShown) writeError(*report.error);
}

}  // namespace

void writeError(const Error& error) { writeStandardError("voxql: " + std::string(error.what()) + "\n"); }

Error currentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error("out of memory on the host");
  } catch (const std::exception& error) {
    return Error(error.what());
  } catch (...) {
    return Error("an unknown error");
  }
}

int publish(const Invocation& invocation, Report report, const std::string& summary) {
  const Outputs& outputs = invocation.outputs;
  try {
    if (!outputs.trace.empty() && !report.error) writeFileAtomically(outputs.trace, chromeTrace(report));
  } catch (...) {
    addCurrentError(report);
  }
  try {
    const std::string title = std::filesystem::path(invocation.file).filename();
    if (!outputs.page.empty()) page::writeRunPage(outputs.page, title, report);
  } catch (...) {
    addCurrentError(report);
  }
  const bool reportWritten = writeReportFile(outputs.report, report);
  try {
    writeStreams(invocation, report, summary);
  } catch (...) {
    // The report's status must agree with the exit status.
    addCurrentError(report);
    if (reportWritten) writeReportFile(outputs.report, report);
    throw Error(*report.error);
  }
  return report.error ? 1 : 0;
}

}  // namespace voxql::cli
