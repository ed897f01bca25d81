#include "cli/batch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/batch_display.hpp"
#include "cli/options.hpp"
#include "cli/streams.hpp"
#include "cohort/results/merge.hpp"
#include "cohort/run/batch.hpp"

namespace voxql::cli {
namespace {

struct CohortArguments {
  std::string cases;
  std::vector<std::filesystem::path> shards;
  cohort::Job job;
  cohort::BatchOptions options;
};

void warnOfCohort(std::string_view warning) {
  writeStandardError(fmt::format("voxql: warning: {}\n", terminalText(warning)));
}

/// A specification that was written for one scan fills a table with that scan's numbers.
void warnOfSameInputs(const cohort::Summary& summary) {
  if (summary.cases.size() < 2 || summary.failedCases() > 0) return;
  const std::vector<cohort::CaseInput>& first = summary.cases.front().inputs;
  const auto loadsTheSame = [&](const cohort::CaseSummary& item) {
    return std::ranges::equal(item.inputs, first, {}, &cohort::CaseInput::path, &cohort::CaseInput::path);
  };
  if (first.empty() || !std::ranges::all_of(summary.cases, loadsTheSame)) return;
  warnOfCohort("every case loads the same files; use $INPUTDIR, $FILE or a column in a `load`");
}

int conclude(const cohort::Summary& summary, const CohortArguments& arguments) {
  writeStandardOutput(summaryText(summary, arguments.job.out, arguments.options.page));
  return summary.failedCases() == 0 ? 0 : 1;
}

int batchCommand(Invocation& invocation, CohortArguments& arguments) {
  // First, so that the device starts while the cases are found.
  Session& session = invocation.session();
  auto& [cases, shards, job, options] = arguments;
  job.specification = Specification::fromFile(invocation.file);
  job.settings = invocation.runOptions.settings;
  job.lets = invocation.runOptions.lets;
  job.spacing = invocation.runOptions.spacing;
  job.optimize = invocation.runOptions.optimize;
  cohort::Cohort gathered = cohort::gatherCohort(job, cases);
  std::ranges::for_each(gathered.warnings, warnOfCohort);
  ProgressDisplay display;
  options.onStart = std::bind_front(&ProgressDisplay::start, &display);
  options.onCase = std::bind_front(&ProgressDisplay::advance, &display);
  options.onStep = std::bind_front(&ProgressDisplay::step, &display);
  const cohort::Summary summary = cohort::runBatch(session, std::move(gathered), options);
  display.finish();
  warnOfSameInputs(summary);
  return conclude(summary, arguments);
}

int mergeCommand(const CohortArguments& arguments) {
  const auto& [cases, shards, job, options] = arguments;
  return conclude(cohort::mergeShards(shards, job.out, options.best, options.page), arguments);
}

void addResultOptions(Command command, CohortArguments& arguments) {
  const auto readBest = [&best = arguments.options.best](bool lowest) {
    return [&best, lowest](const std::string& label) {
      if (!best.label.empty() && best.lowest != lowest) throw Error("give either --best or --best-min");
      best = {label, lowest};
    };
  };
  command.option(
      "--out", "OUT", "The folder for the table, the summary, the page and the saves",
      [&](const std::string& folder) { arguments.job.out = folder; }, Presence::required);
  command.option("--best", "LABEL", "Report the points with the highest value of this print", readBest(false));
  command.option("--best-min", "LABEL", "Report those with the lowest", readBest(true));
  command.flag("--no-html", "Leave out the page", [&] { arguments.options.page = false; });
}

}  // namespace

void addCohortCommands(CommandLine& commandLine, Invocation& invocation) {
  const auto arguments = std::make_shared<CohortArguments>();
  Command batch = commandLine.add("batch", "Run a specification on many cases, and sweep its parameters",
                                  [&invocation, arguments] { return batchCommand(invocation, *arguments); });
  batch.argument("SPEC", "The ImgQL specification to run", storeIn(invocation.file));
  batch.option("--cases", "DIR|FILE.csv", "A folder of case folders or of images, or a table with a row a case",
               storeIn(arguments->cases), Presence::required);
  addResultOptions(batch, *arguments);
  batch.option(
      "--keep", "COLUMN", "Copy this column of the table of cases into the results",
      [arguments](const std::string& title) { arguments->job.keep.push_back(title); }, Presence::repeatable);
  batch.option(
      "--sweep", "name=FROM:TO:STEP|A,B,C", "Give a top-level `let` each of these values; several make a grid",
      [arguments](const std::string& text) { arguments->job.sweeps.push_back(cohort::parseSweep(text)); },
      Presence::repeatable);
  batch.option("--shard", "I/N", "Run every Nth case, starting with case I, counted from 0",
               [arguments](const std::string& text) { arguments->options.shard = cohort::parseShard(text); });
  addParameterOptions(batch, invocation);
  addEngineOptions(batch, invocation);

  Command merge = commandLine.add("merge", "Join the output folders of a batch's shards",
                                  [arguments] { return mergeCommand(*arguments); });
  merge.argument(
      "SHARD", "The output folder of each shard",
      [arguments](const std::string& folder) { arguments->shards.emplace_back(folder); }, Presence::oneOrMore);
  addResultOptions(merge, *arguments);
}

}  // namespace voxql::cli
