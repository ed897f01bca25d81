#include "cli/invocation.hpp"
#include "cli/streams.hpp"
#include "core/invariant.hpp"
#include "page/pages.hpp"
#include "report/json.hpp"
#include "report/log.hpp"

namespace voxql::cli {
namespace {

/// Returns whether `write` succeeded. If not, its error follows any earlier one, which is the one to mend first.
bool attempt(Report& report, const std::function<void()>& write) try {
  write();
  return true;
} catch (...) {
  const Error added = currentError();
  const std::optional<Error> first = std::exchange(report.error, added);
  if (!first) return false;
  const char* const lineBreak = first->details().empty() ? "" : "\n";
  report.error = Error(first->cause(), first->location(), first->details() + lineBreak + added.what());
  return false;
}

std::string fullLog(const Invocation& invocation, const Report& report, const std::string& summary) {
  const auto ms = static_cast<std::int64_t>(invocation.clock.milliseconds());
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

int publish(const Invocation& invocation, Report report, const std::string& summary) {
  const Outputs& outputs = invocation.outputs;
  if (!outputs.trace.empty() && !report.error) {
    attempt(report, [&] { writeFileAtomically(outputs.trace, chromeTrace(report)); });
  }
  const std::string title = std::filesystem::path(invocation.file).filename();
  if (!outputs.page.empty()) attempt(report, [&] { page::writeRunPage(outputs.page, title, report); });
  const auto writeReport = [&] { writeFileAtomically(outputs.report, report.toJson()); };
  const bool reportWritten = !outputs.report.empty() && outputs.report != "-" && attempt(report, writeReport);
  if (attempt(report, [&] { writeStreams(invocation, report, summary); })) return report.error ? 1 : 0;
  // The report's status must agree with the exit status.
  if (reportWritten) attempt(report, writeReport);
  throw Error(*report.error);
}

}  // namespace voxql::cli
