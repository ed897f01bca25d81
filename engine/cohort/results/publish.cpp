#include "cohort/results/publish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cohort/paths.hpp"
#include "cohort/results/preview.hpp"
#include "core/atomic_file.hpp"
#include "core/stopwatch.hpp"
#include "page/pages.hpp"

namespace voxql::cohort {
namespace {

/// Past this, a sweep's page has only some rows of each case, so that it still opens quickly.
constexpr std::size_t mostPageCells = 1'000'000;
/// The first previews are also in the page, so that a small cohort's page can be sent by itself.
constexpr std::uint64_t mostInlinedBytes = 4 << 20;

std::vector<CaseFailure> failuresOf(const std::vector<PointResult>& rows) {
  std::vector<CaseFailure> failures;
  for (std::size_t point = 0; point < rows.size(); ++point) {
    if (!rows[point].error.empty()) failures.push_back({point, rows[point].error});
  }
  const bool allAlike = std::ranges::count(failures, rows[0].error, &CaseFailure::error) == std::ssize(rows);
  return allAlike ? std::vector<CaseFailure>{{std::nullopt, rows[0].error}} : failures;
}

/// Writes the table on the way.
Summary summarise(const std::filesystem::path& out, const Manifest& manifest, const Journal& journal,
                  const TableLayout& layout) {
  Summary summary{.manifest = manifest, .points = layout.points(), .bestLabel = layout.findLabel(manifest.best)};
  const std::vector<std::string> columns = layout.columns();
  // The finite ones, by label and point.
  std::vector numbers(layout.labelColumns().size(), std::vector<std::vector<double>>(summary.points.size()));
  StagedFile table(out / tableFile);
  table.append(csvLine({columns.begin(), columns.end()}));
  for (const std::string& folder : manifest.cases) {
    CaseResult result = journal.at(folder, manifest);
    table.append(layout.csvRows(result));
    const std::optional<Peak> best = bestPoint(layout, result, manifest.best);
    const std::vector<PointResult> rows = std::move(result.rows);
    summary.cases.push_back({std::move(result), failuresOf(rows), best});
    for (std::size_t point = 0; point < rows.size(); ++point) {
      const std::vector<Cell> cells = layout.labelCells(rows[point]);
      for (std::size_t place = 0; place < cells.size(); ++place) {
        if (const double number = numberIn(cells[place]); std::isfinite(number))
          numbers[place][point].push_back(number);
      }
    }
  }
  table.commit();
  for (std::size_t place = 0; place < numbers.size(); ++place) {
    LabelSummary& label = summary.labels.emplace_back(LabelSummary{layout.labelColumns()[place]});
    std::vector<double> pooled;
    for (std::vector<double>& atPoint : numbers[place]) {
      pooled.insert(pooled.end(), atPoint.begin(), atPoint.end());
      label.points.push_back(spreadOf(std::move(atPoint)));
    }
    label.pooled = spreadOf(std::move(pooled));
  }
  if (summary.bestLabel) summary.bestMean = bestMean(summary.labels[*summary.bestLabel].points, manifest.best);
  return summary;
}

/// Returns the previews that the page uses.
std::set<std::filesystem::path> writeCohortPage(const std::filesystem::path& out, const Summary& summary,
                                                const Journal& journal, const TableLayout& layout) {
  const std::size_t points = layout.points().size();
  const bool whole = summary.cases.size() * points * (summary.labels.size() + 1) <= mostPageCells;
  const std::size_t commonPoint = summary.bestMean ? summary.bestMean->point : points / 2;
  page::CohortPage page(out / pageFile, overviewJson(summary, layout));
  std::set<std::filesystem::path> previews;
  std::uint64_t previewBytes = 0;
  for (const CaseSummary& item : summary.cases) {
    const CaseResult result = journal.at(item.folder, summary.manifest);
    std::string rows;
    for (std::size_t point = 0; point < points; ++point) {
      const bool notable = point == commonPoint || (item.best && item.best->point == point) ||
                           (!item.failures.empty() && item.failures.front().point == point);
      if (!whole && !notable) continue;
      rows += fmt::format("{}\"{}\":{}", rows.empty() ? "" : ",", point, rowJson(layout, result.rows[point]));
    }
    const std::string id = previewId(summary.manifest, result);
    const std::filesystem::path preview = *previews.insert(previewPath(out, id)).first;
    page.addCase(id, "{" + rows + "}");
    previewBytes += std::filesystem::file_size(preview);
    if (previewBytes <= mostInlinedBytes) page.inlineScript(preview);
  }
  page.commit();
  return previews;
}

/// Takes away previews of earlier results, but no file that voxql would not have named so.
void removePreviewsExcept(const std::filesystem::path& out, const std::set<std::filesystem::path>& kept) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(out / previewFolder, ignored)) {
    const std::string name = entry.path().filename();
    const bool isPreview =
        name.size() == 27 && name.find_first_not_of("0123456789abcdef") == 24 && name.ends_with(".js");
    if (isPreview && !kept.contains(entry.path())) std::filesystem::remove(entry.path(), ignored);
  }
  if (kept.empty()) std::filesystem::remove(out / previewFolder, ignored);
}

}  // namespace

Summary publishFolder(const std::filesystem::path& out, Manifest manifest, Journal& journal, bool page) {
  const Stopwatch stopwatch;
  TableLayout layout(manifest.keep, manifest.sweeps);
  TableFiles tables(manifest.sweeps);
  for (const std::string& folder : manifest.cases) {
    const CaseResult result = journal.at(folder, manifest);
    layout.addLabels(result);
    tables.add(result);
  }
  manifest.complete = true;
  Summary summary = summarise(out, manifest, journal, layout);
  tables.write(out, [&](std::size_t index) { return journal.at(manifest.cases[index], manifest); });
  summary.tables = tables.files();

  // An earlier page would contradict the new table.
  if (!page && page::isCohortPage(out / pageFile)) std::filesystem::remove(out / pageFile);
  removePreviewsExcept(out, page ? writeCohortPage(out, summary, journal, layout) : std::set<std::filesystem::path>{});
  journal.compact();

  summary.manifest.totalMs += stopwatch.milliseconds();
  writeFileAtomically(out / summaryFile, summary.toJson());
  writeManifest(out, summary.manifest);
  return summary;
}

}  // namespace voxql::cohort
