#include "cohort/publish.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cohort/layout.hpp"
#include "cohort/preview.hpp"
#include "core/atomic_file.hpp"
#include "core/stopwatch.hpp"
#include "page/pages.hpp"

namespace voxql::cohort {
namespace {

/// Past this, a sweep's page has only some rows of each case, so that it still opens quickly.
constexpr std::size_t mostPageCells = 1'000'000;
/// The first previews are also in the page, so that a small cohort's page can be sent by itself.
constexpr std::uint64_t mostInlinedBytes = 4 << 20;

CaseSummary summaryOf(const CaseResult& result) {
  CaseSummary item{.name = result.name, .folder = result.folder, .inputs = result.inputs, .warnings = result.warnings};
  const std::string error = result.firstError();
  if (error.empty()) return item;
  if (std::ranges::all_of(result.rows, [&error](const Row& row) { return row.error == error; })) {
    item.failures.push_back({std::nullopt, error});
    return item;
  }
  for (std::size_t point = 0; point < result.rows.size(); ++point) {
    if (!result.rows[point].error.empty()) item.failures.push_back({point, result.rows[point].error});
  }
  return item;
}

/// Writes the table on the way.
Summary summarise(const std::filesystem::path& out, const Manifest& manifest, const Journal& journal,
                  const TableLayout& layout) {
  Summary summary{.manifest = manifest, .points = layout.points()};
  if (!manifest.best.empty()) summary.bestLabel = layout.findLabel(manifest.best);
  Tally tally(layout);
  StagedFile table(out / tableFile);
  table.append(layout.csvHeader());
  for (const std::string& folder : manifest.cases) {
    const CaseResult result = journal.at(folder, layout.points().size());
    table.append(layout.csvRows(result));
    tally.add(result);
    summary.cases.push_back(summaryOf(result));
    if (summary.bestLabel) summary.cases.back().best = bestPoint(layout, result, *summary.bestLabel);
  }
  table.commit();
  for (std::size_t place = 0; place < layout.labelColumns().size(); ++place) {
    summary.labels.push_back({layout.labelColumns()[place], tally.spread(place), tally.means(place)});
  }
  if (summary.bestLabel) summary.bestMean = tally.bestMean(*summary.bestLabel);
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
    const CaseResult result = journal.at(item.folder, points);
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

void requireBestLabel(const TableLayout& layout, const std::string& best) {
  if (best.empty() || layout.findLabel(best)) return;
  std::string labels;
  for (const std::string& label : layout.labelColumns()) labels += (labels.empty() ? "\"" : ", \"") + label + '"';
  throw Error(
      fmt::format("--best names \"{}\", but the specification prints {}", best, labels.empty() ? "nothing" : labels));
}

Summary publishFolder(const std::filesystem::path& out, Manifest manifest, Journal& journal, bool page) {
  const Stopwatch stopwatch;
  TableLayout layout(manifest.sweeps);
  for (const std::string& folder : manifest.cases) layout.addLabels(journal.at(folder, layout.points().size()));
  manifest.complete = true;
  Summary summary = summarise(out, manifest, journal, layout);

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
