#include "cohort/results/summary.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "report/json_values.hpp"
#include "report/value_text.hpp"

namespace voxql::cohort {
namespace {

constexpr int summarySchema = 1;

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(readable(text)); }

Json cellJson(const Cell& cell) {
  if (!cell) return nullptr;
  if (const auto* number = std::get_if<double>(&*cell)) return jsonNumber(*number);
  if (const auto* truth = std::get_if<bool>(&*cell)) return *truth;
  return readable(exactText(*cell));
}

Json sweptJson(const std::string& value) { return cellJson(sweptValue(value)); }

Json pointJson(const Summary& summary, std::size_t point) {
  Json json = Json::object();
  for (std::size_t i = 0; i < summary.manifest.sweeps.size(); ++i) {
    json[summary.manifest.sweeps[i].name] = sweptJson(summary.points[point].values[i]);
  }
  return json;
}

Json spreadJson(const Spread& spread) {
  return {{"count", spread.count},
          {"mean", finiteOrNull(spread.mean)},
          {"deviation", finiteOrNull(spread.deviation)},
          {"median", finiteOrNull(spread.median)},
          {"min", finiteOrNull(spread.min)},
          {"max", finiteOrNull(spread.max)}};
}

template <typename Convert>
Json byColumn(const Summary& summary, Convert convert) {
  // The columns differ, so the search that an ordered object makes for each new key is left out.
  Json::object_t object;
  for (const LabelSummary& label : summary.labels) object.emplace_back(readable(label.column), convert(label));
  return object;
}

Json pointMeansJson(const Summary& summary) {
  Json json = Json::array();
  for (std::size_t at = 0; at < summary.points.size() && !summary.manifest.sweeps.empty(); ++at) {
    json.push_back(
        {{"point", pointJson(summary, at)},
         {"folder", summary.points[at].folder},
         {"mean", byColumn(summary, [at](const auto& label) { return finiteOrNull(label.points[at].mean); })},
         {"count", byColumn(summary, [at](const auto& label) { return label.points[at].count; })}});
  }
  return json;
}

Json bestJson(const Summary& summary) {
  if (!summary.bestLabel) return nullptr;
  const LabelSummary& label = summary.labels[*summary.bestLabel];
  const std::optional<Peak>& overall = summary.bestMean;
  const auto pointOrNull = [&](const std::optional<Peak>& peak) {
    return peak ? pointJson(summary, peak->point) : Json();
  };
  const auto caseJson = [&](const CaseSummary& item) -> Json {
    return {{"case", readable(item.name)},
            {"point", pointOrNull(item.best)},
            {"value", item.best ? jsonNumber(item.best->value) : Json()}};
  };
  return {{"label", readable(label.column)},
          {"point", pointOrNull(overall)},
          {"mean", overall ? Json(overall->value) : Json()},
          {"count", overall ? label.points[overall->point].count : 0},
          {"cases", jsonArray(summary.cases, caseJson)}};
}

Json sourceJson(const HashedSource& file) { return {{"path", readable(file.path)}, {"sha256", file.sha256}}; }
Json sweepJson(const Sweep& sweep) { return {{"name", sweep.name}, {"values", jsonArray(sweep.values, sweptJson)}}; }

Json tableFileJson(const TableFile& file) {
  return {{"label", readable(file.label)},
          {"path", readable(file.path)},
          {"columns", jsonArray(file.columns, readable)},
          {"rows", file.rows}};
}

/// Those that are no one case's.
Json commonWarningsJson(const Summary& summary) {
  Json warnings = jsonArray(summary.manifest.warnings, readable);
  for (const TableFile& file : summary.tables) {
    if (!file.warning.empty()) warnings.push_back(readable(file.warning));
  }
  return warnings;
}

Json parametersJson(const Manifest& manifest) {
  return {{"set", manifest.settings},
          {"let", manifest.lets},
          {"spacing", manifest.spacing.empty() ? Json() : Json(manifest.spacing)},
          {"sweeps", jsonArray(manifest.sweeps, sweepJson)},
          {"keep", jsonArray(manifest.keep, readable)},
          {"best", textOrNull(manifest.best.label)},
          {"best_min", manifest.best.lowest},
          {"shard", {{"index", manifest.shard.index}, {"count", manifest.shard.count}}}};
}

Json countsJson(const Summary& summary) {
  return {{"total", summary.cases.size()},
          {"ok", summary.cases.size() - summary.failedCases()},
          {"failed", summary.failedCases()},
          {"resumed", summary.manifest.resumed}};
}

}  // namespace

std::size_t Summary::failedCases() const {
  return std::ranges::count_if(cases, [](const CaseSummary& item) { return !item.failures.empty(); });
}

std::string Summary::toJson() const {
  Json failures = Json::array();
  Json warnings = Json::array();
  Json inputs = Json::array();
  for (const Json& text : commonWarningsJson(*this)) warnings.push_back({{"case", ""}, {"warning", text}});
  for (const CaseSummary& item : cases) {
    const std::string name = readable(item.name);
    for (const CaseFailure& failure : item.failures) {
      const Json point = failure.point ? pointJson(*this, *failure.point) : Json();
      failures.push_back({{"case", name}, {"point", point}, {"error", readable(failure.error)}});
    }
    for (const std::string& text : item.warnings) warnings.push_back({{"case", name}, {"warning", readable(text)}});
    for (const CaseInput& input : item.inputs) {
      inputs.push_back(
          {{"case", name}, {"name", input.name}, {"path", readable(input.path)}, {"sha256", textOrNull(input.sha256)}});
      if (!input.contentSha256.empty()) inputs.back()["content_sha256"] = input.contentSha256;
    }
  }
  Json specification = sourceJson(manifest.specification);
  specification["imports"] = jsonArray(manifest.imports, sourceJson);

  Json json{{"schema", summarySchema},
            {"version", manifest.version},
            {"status", failures.empty() ? "ok" : "error"},
            {"cases", countsJson(*this)},
            {"labels", byColumn(*this, [](const LabelSummary& label) { return spreadJson(label.pooled); })},
            {"tables", jsonArray(tables, tableFileJson)},
            {"best", bestJson(*this)},
            {"failures", failures},
            {"warnings", warnings},
            {"timing_ms", timingJson(manifest.effort.timing)},
            {"stats", {{"launches", manifest.effort.launches}}},
            {"device", manifest.devices.empty() ? Json() : deviceJson(manifest.devices.front())},
            {"devices", jsonArray(manifest.devices, deviceJson)},
            {"specification", specification},
            {"parameters", parametersJson(manifest)},
            {"points", pointMeansJson(*this)}};
  json["timing_ms"]["total"] = manifest.totalMs;
  json["inputs"] = std::move(inputs);
  return jsonText(json, 1) + "\n";
}

Json excerptJson(const PrintedTable& table, std::size_t point) {
  constexpr std::size_t mostRows = 200;
  Json rows = Json::array();
  table.forEachRow(mostRows, [&rows](const std::vector<Value>& cells) { rows.push_back(jsonArray(cells, cellJson)); });
  return {{"label", readable(table.label)},
          {"point", point},
          {"columns", jsonArray(table.columns, readable)},
          {"rows", std::move(rows)},
          {"size", table.size()}};
}

std::string rowJson(const TableLayout& layout, const PointResult& row) {
  Json json = jsonArray(layout.labelCells(row), cellJson);
  json.push_back(readable(row.error));
  return jsonText(json);
}

std::string overviewJson(const Summary& summary, const TableLayout& layout) {
  const Manifest& manifest = summary.manifest;
  const auto labelJson = [](const LabelSummary& label) -> Json {
    return {{"name", readable(label.column)},
            {"means", jsonArray(label.points, [](const Spread& at) { return finiteOrNull(at.mean); })},
            {"counts", jsonArray(label.points, [](const Spread& at) { return at.count; })}};
  };
  const auto caseJson = [](const CaseSummary& item) -> Json {
    return {{"name", readable(item.name)},
            {"folder", readable(item.folder)},
            {"kept", jsonArray(item.kept, readable)},
            {"warnings", jsonArray(item.warnings, readable)},
            {"best", item.best ? Json(item.best->point) : Json()}};
  };
  return jsonText({{"title", readable(std::filesystem::path(manifest.specification.path).filename().string())},
                   {"version", manifest.version},
                   {"devices", jsonArray(manifest.devices, deviceJson)},
                   {"parameters", parametersJson(manifest)},
                   {"counts", countsJson(summary)},
                   {"warnings", commonWarningsJson(summary)},
                   {"tables", jsonArray(summary.tables, tableFileJson)},
                   {"columns", jsonArray(layout.columns(), readable)},
                   {"labels", jsonArray(summary.labels, labelJson)},
                   {"bestLabel", summary.bestLabel ? Json(*summary.bestLabel) : Json()},
                   {"bestPoint", summary.bestMean ? Json(summary.bestMean->point) : Json()},
                   {"cases", jsonArray(summary.cases, caseJson)}});
}

}  // namespace voxql::cohort
