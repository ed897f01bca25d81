#include "cohort/run/inputs.hpp"

#include <algorithm>

#include "cohort/paths.hpp"
#include "cohort/results/table_files.hpp"
#include "cohort/store/protected_files.hpp"
#include "core/tasks.hpp"
#include "io/dicom/choice.hpp"
#include "io/save_rules.hpp"

namespace voxql::cohort {
namespace {

/// Stands before each cell's text, to show where in a path the cells are.
constexpr char cellMark = '\x01';

std::string withoutMarks(std::string text) {
  std::erase(text, cellMark);
  return text;
}

/// Also for a case that will fail for a bad value or an empty cell, since its other files are still the user's.
/// Returns the labels of the tables that it prints.
std::vector<std::string> protectLoads(const Job& job, const Case& item, const SweepPoint& point,
                                      ProtectedFiles& files) {
  RunOptions options = optionsFor(job, item, {&point, 1});
  std::optional<Outline> outline = tryCheck(job, options);
  if (!outline) {
    options.lets.clear();
    options.points.front().lets.clear();
    for (auto& [key, value] : options.settings) value = value.empty() ? "?" : value;
    outline = tryCheck(job, options);
  }
  if (!outline) return {};
  const std::vector<std::filesystem::path> paths = inputPaths(job, item, options, *outline);
  for (std::size_t i = 0; i < paths.size(); ++i) files.addInput({outline->loads[i].name, paths[i]}, item.name);
  std::vector<std::string> tables;
  for (const Outline::Output& print : outline->prints) {
    if (print.isTable) tables.push_back(print.name);
  }
  return tables;
}

void requireHarmlessSaves(const Job& job, const Case& item, const SweepPoint& point, const ProtectedFiles& files) {
  const RunOptions options = optionsFor(job, item, {&point, 1});
  std::error_code missing;
  if (!exists(options.points.front().saveFolder, missing)) return;
  for (const Outline::Output& save : tryCheck(job, options).value_or(Outline{}).saves) {
    const std::filesystem::path path = std::filesystem::path(save.name).lexically_normal();
    for (const std::filesystem::path& file : save.isTable ? std::vector{path} : io::filesOfSave(path))
      files.requireHarmless(file);
  }
}

}  // namespace

std::vector<std::filesystem::path> inputPaths(const Job& job, const Case& item, RunOptions options,
                                              const Outline& outline) {
  // The cells themselves stay as typed, since they may also be printed or name a save.
  for (const auto& [key, value] : item.settings) {
    if (!value.empty()) options.settings[key] = cellMark + value;
  }
  options.sources = [read = options.sources](const std::filesystem::path& path) { return read(withoutMarks(path)); };
  const std::optional<Outline> marked = item.base.empty() ? std::nullopt : tryCheck(job, options);
  std::vector<std::filesystem::path> paths;
  const auto isThere = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return exists(io::ChosenPath(path).stored, ignored);
  };
  for (std::size_t i = 0; i < outline.loads.size(); ++i) {
    std::filesystem::path path = outline.loads[i].path;
    std::string typed = marked && marked->loads.size() == outline.loads.size() ? marked->loads[i].path : path;
    const bool startsWithCell = typed.starts_with(cellMark);
    typed = withoutMarks(typed);
    if (!item.base.empty() && (startsWithCell || (!isThere(path) && isThere(item.base / typed)))) {
      path = item.base / typed;
      // As typed on Windows.
      std::ranges::replace(typed, '\\', '/');
      if (!isThere(path) && isThere(item.base / typed)) path = item.base / typed;
    }
    paths.push_back(absolute(path));
  }
  return paths;
}

void protectInputs(Cohort& cohort, Shard shard, bool withResults) {
  const Job& job = cohort.job;
  if (job.out.empty() || isNewFolder(job.out)) return;
  const std::vector<SweepPoint> points = pointsOf(job.sweeps);
  ProtectedFiles files;
  files.add(cohort.source, "the table of cases");
  files.add(job.specification.path, "the specification");
  for (const std::filesystem::path& import : cohort.imports) files.add(import, "an import");
  std::vector<std::vector<std::string>> tables(cohort.cases.size());
  forEachInParallel(tables.size(),
                    [&](std::size_t i) { tables[i] = protectLoads(job, cohort.cases[i], points[0], files); });
  for (const std::vector<std::string>& labels : tables) {
    for (const std::string& label : labels) files.requireHarmless(fullPath(job.out) / tablePath(label));
  }
  if (withResults) files.requireHarmlessResults(job.out);
  forEachInParallel(cohort.cases.size(), [&](std::size_t i) {
    if (i % shard.count != shard.index) return;
    try {
      for (const SweepPoint& point : points) requireHarmlessSaves(job, cohort.cases[i], point, files);
    } catch (const Error& error) {
      cohort.cases[i].fault = error.cause();
    }
  });
}

}  // namespace voxql::cohort
