#include "cli/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/batch_display.hpp"
#include "cli/options.hpp"
#include "cli/streams.hpp"
#include "cohort/batch.hpp"
#include "cohort/layout.hpp"
#include "cohort/merge.hpp"

namespace voxql::cli {
namespace {

struct CohortArguments {
  std::string cases;
  std::vector<std::filesystem::path> shards;
  std::string out;
  std::vector<cohort::Sweep> sweeps;
  cohort::Shard shard;
  std::string best;
  bool noPage = false;
};

void warnOfRepeatedNames(const std::vector<cohort::Case>& cases) {
  std::set<std::string_view> names;
  for (const cohort::Case& item : cases) {
    if (names.insert(item.name).second) continue;
    writeStandardError(fmt::format("voxql: warning: more than one case is named {}; this one saves under {}\n",
                                   terminalText(item.name), terminalText(item.folder)));
  }
}

/// A specification that was written for one scan fills a table with that scan's numbers.
void warnOfSameInputs(const cohort::Summary& summary) {
  if (summary.cases.size() < 2 || summary.failedCases() > 0) return;
  const std::vector<cohort::InputFile>& first = summary.cases.front().inputs;
  const auto loadsTheSame = [&](const cohort::CaseSummary& item) {
    return std::ranges::equal(item.inputs, first, {}, &cohort::InputFile::path, &cohort::InputFile::path);
  };
  if (first.empty() || !std::ranges::all_of(summary.cases, loadsTheSame)) return;
  writeStandardError("voxql: warning: every case loads the same files; use $INPUTDIR, $FILE or a column in a `load`\n");
}

void requireCasesKept(const CohortArguments& arguments) {
  const std::filesystem::path table = std::filesystem::path(arguments.out) / cohort::tableFile;
  std::error_code missing;
  if (!std::filesystem::equivalent(arguments.cases, table, missing)) return;
  throw Error(fmt::format("the results would replace {}, the table of cases; choose another --out", table.string()));
}

int conclude(const cohort::Summary& summary, const CohortArguments& arguments) {
  writeStandardOutput(summaryText(summary, arguments.out, !arguments.noPage));
  return summary.failedCases() == 0 ? 0 : 1;
}

int batchCommand(Invocation& invocation, const CohortArguments& arguments) {
  // First, so that the device starts while the cases are found.
  Session& session = invocation.session();
  const RunOptions& run = invocation.runOptions;
  const cohort::Job job{.specification = Specification::fromFile(invocation.file),
                        .settings = run.settings,
                        .lets = run.lets,
                        .spacing = run.spacing,
                        .sweeps = arguments.sweeps,
                        .out = arguments.out,
                        .optimize = run.optimize};
  const std::vector<cohort::Case> cases = cohort::findCases(arguments.cases, job);
  requireCasesKept(arguments);
  warnOfRepeatedNames(cases);
  ProgressDisplay display;
  const cohort::BatchOptions options{.shard = arguments.shard,
                                     .best = arguments.best,
                                     .page = !arguments.noPage,
                                     .onStart = std::bind_front(&ProgressDisplay::start, &display),
                                     .onCase = std::bind_front(&ProgressDisplay::advance, &display),
                                     .onStep = std::bind_front(&ProgressDisplay::step, &display)};
  const cohort::Summary summary = cohort::runBatch(session, job, cases, options);
  display.finish();
  warnOfSameInputs(summary);
  return conclude(summary, arguments);
}

int mergeCommand(const CohortArguments& arguments) {
  return conclude(cohort::mergeShards(arguments.shards, {arguments.out, arguments.best, !arguments.noPage}), arguments);
}

void addResultOptions(Command command, CohortArguments& arguments) {
  command.option("--out", "OUT", "The folder for the table, the summary, the page and the saves",
                 storeIn(arguments.out), Presence::required);
  command.option("--best", "LABEL", "Report the points with the highest value of this print", storeIn(arguments.best));
  command.flag("--no-html", "Leave out the page", arguments.noPage);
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
      "--sweep", "name=FROM:TO:STEP|A,B,C", "Give a top-level `let` each of these values; several make a grid",
      [arguments](const std::string& text) { arguments->sweeps.push_back(cohort::parseSweep(text)); },
      Presence::repeatable);
  batch.option("--shard", "I/N", "Run every Nth case, starting with case I, counted from 0",
               [arguments](const std::string& text) { arguments->shard = cohort::parseShard(text); });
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
