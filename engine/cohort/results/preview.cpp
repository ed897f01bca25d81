#include "cohort/results/preview.hpp"

#include <algorithm>

#include "cohort/paths.hpp"
#include "cohort/results/summary.hpp"
#include "cohort/store/fingerprint.hpp"
#include "core/atomic_file.hpp"
#include "core/encoding.hpp"
#include "page/pages.hpp"
#include "page/scene.hpp"

namespace voxql::cohort {
namespace {

/// A mask may have to be read back from its file, so a large sweep shows only some points.
constexpr std::size_t mostPreviewPoints = 24;

/// The best point, or else the first with a save or a table, comes first.
std::vector<std::size_t> previewPoints(const Manifest& manifest, const CaseResult& result) {
  std::vector<std::size_t> saving;
  for (std::size_t point = 0; point < result.rows.size(); ++point) {
    const PointResult& row = result.rows[point];
    if (row.error.empty() && (!row.saves.empty() || !row.tables.empty())) saving.push_back(point);
  }
  std::vector<std::size_t> points;
  if (!manifest.best.label.empty() && saving.size() > 1) {
    TableLayout layout(manifest.keep, manifest.sweeps);
    layout.addLabels(result);
    if (const std::optional<Peak> best = bestPoint(layout, result, manifest.best)) points.push_back(best->point);
  }
  const std::size_t wanted = std::min(saving.size(), mostPreviewPoints);
  for (std::size_t i = 0; i < wanted; ++i) {
    const std::size_t point = saving[i * saving.size() / wanted];
    if (std::ranges::count(points, point) == 0) points.push_back(point);
  }
  return points;
}

std::string previewScene(const std::filesystem::path& out, const Manifest& manifest, const CaseResult& result,
                         ImagesAtHand images) {
  std::vector<page::SceneSources> grids;
  for (const CaseInput& input : result.inputs) {
    if (input.sha256.empty() && input.contentSha256.empty()) continue;
    grids.push_back({.images = {{input.name, input.path, images[input.path]}}, .spacing = manifest.spacing});
  }
  Json tables = Json::array();
  for (const std::size_t point : previewPoints(manifest, result)) {
    for (const PrintedTable& table : result.rows[point].tables) tables.push_back(excerptJson(table, point));
    for (const SavedFile& file : result.rows[point].saves) {
      const auto grid = std::ranges::find_if(
          grids, [&](const page::SceneSources& one) { return file.grid.empty() || one.images[0].path == file.grid; });
      if (grid == grids.end() || !(file.mask || file.type == "labels")) continue;
      // Past the folders of the case and of the point.
      std::string name = file.path.substr(file.path.find('/') + 1);
      if (!manifest.sweeps.empty()) name.erase(0, name.find('/') + 1);
      grid->masks.push_back({readable(name), out / file.path, images[out / file.path], point, !file.mask});
    }
  }
  // An input is shown for its masks, or else the first is.
  const auto hasNoMask = [](const page::SceneSources& grid) { return grid.masks.empty(); };
  if (std::ranges::all_of(grids, hasNoMask)) {
    grids.resize(1);
  } else {
    std::erase_if(grids, hasNoMask);
  }
  Json scene = page::sliceScene(std::move(grids));
  scene["tables"] = std::move(tables);
  return jsonText(scene);
}

}  // namespace

std::string previewId(const Manifest& manifest, CaseResult result) {
  // Hashing a long table is far quicker than writing it as JSON.
  for (PointResult& row : result.rows) {
    for (PrintedTable& table : row.tables) table.rows = sha256(table.rows);
  }
  const Criterion& best = manifest.best;
  return Sha256().addField(best.label).addField(serialize(result)).add(best.lowest ? "min" : "").hex().substr(0, 24);
}

std::filesystem::path previewPath(const std::filesystem::path& out, const std::string& id) {
  return out / previewFolder / (id + ".js");
}

void ensurePreview(const std::filesystem::path& out, const Manifest& manifest, const CaseResult& result,
                   const ImagesAtHand& images) {
  const std::string id = previewId(manifest, result);
  std::error_code missing;
  if (std::filesystem::file_size(previewPath(out, id), missing) > 0 && !missing) return;
  writeFileAtomically(previewPath(out, id), page::previewScript(id, previewScene(out, manifest, result, images)));
}

}  // namespace voxql::cohort
