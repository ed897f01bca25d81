#include "cohort/summary.hpp"

#include <algorithm>

#include "cohort/json.hpp"
#include "core/encoding.hpp"
#include "report/value_text.hpp"

namespace voxql::cohort {
namespace {

constexpr int summarySchema = 1;

Json finiteOrNull(double number) { return std::isfinite(number) ? Json(number) : Json(); }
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

Json labelsJson(const Summary& summary) {
  Json json = Json::object();
  for (const Summary::Label& label : summary.labels) json[readable(label.column)] = spreadJson(label.spread);
  return json;
}

Json pointMeansJson(const Summary& summary) {
  Json json = Json::array();
  if (summary.manifest.sweeps.empty()) return json;
  for (std::size_t point = 0; point < summary.points.size(); ++point) {
    Json means = Json::object();
    for (const Summary::Label& label : summary.labels) {
      means[readable(label.column)] = finiteOrNull(label.means[point].value());
    }
    json.push_back({{"point", pointJson(summary, point)}, {"folder", summary.points[point].folder}, {"mean", means}});
  }
  return json;
}

Json bestJson(const Summary& summary) {
  if (!summary.bestLabel) return nullptr;
  const Summary::Label& label = summary.labels[*summary.bestLabel];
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
          {"count", overall ? label.means[overall->point].count : 0},
          {"cases", jsonArray(summary.cases, caseJson)}};
}

Json sourceJson(const SourceFile& file) { return {{"path", readable(file.path)}, {"sha256", file.sha256}}; }

Json sweepsJson(const Manifest& manifest) {
  return jsonArray(manifest.sweeps, [](const Sweep& sweep) -> Json {
    return {{"name", sweep.name}, {"values", jsonArray(sweep.values, sweptJson)}};
  });
}

Json parametersJson(const Manifest& manifest) {
  return {{"set", manifest.settings},
          {"let", manifest.lets},
          {"spacing", manifest.spacing.empty() ? Json() : Json(manifest.spacing)},
          {"sweeps", sweepsJson(manifest)},
          {"best", textOrNull(manifest.best)},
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
  for (const CaseSummary& item : cases) {
    const std::string name = readable(item.name);
    for (const CaseSummary::Failure& failure : item.failures) {
      const Json point = failure.point ? pointJson(*this, *failure.point) : Json();
      failures.push_back({{"case", name}, {"point", point}, {"error", readable(failure.error)}});
    }
    for (const std::string& warning : item.warnings)
      warnings.push_back({{"case", name}, {"warning", readable(warning)}});
    for (const InputFile& input : item.inputs) {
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
            {"labels", labelsJson(*this)},
            {"best", bestJson(*this)},
            {"failures", failures},
            {"warnings", warnings},
            {"timing_ms", jsonTiming(manifest)},
            {"stats", {{"launches", manifest.effort.launches}}},
            {"device", manifest.devices.empty() ? Json() : jsonDevice(manifest.devices.front())},
            {"devices", jsonArray(manifest.devices, jsonDevice)},
            {"specification", specification},
            {"parameters", parametersJson(manifest)},
            {"points", pointMeansJson(*this)}};
  json["inputs"] = std::move(inputs);
  return dumped(json, 1) + "\n";
}

std::string rowJson(const TableLayout& layout, const Row& row) {
  Json json = jsonArray(layout.labelCells(row), cellJson);
  json.push_back(readable(row.error));
  return dumped(json);
}

std::string overviewJson(const Summary& summary, const TableLayout& layout) {
  const Manifest& manifest = summary.manifest;
  const auto labelJson = [](const Summary::Label& label) {
    Json json = spreadJson(label.spread);
    json["name"] = readable(label.column);
    json["means"] = jsonArray(label.means, [](const Mean& mean) { return finiteOrNull(mean.value()); });
    return json;
  };
  const auto caseJson = [](const CaseSummary& item) -> Json {
    return {{"name", readable(item.name)},
            {"folder", readable(item.folder)},
            {"warnings", jsonArray(item.warnings, readable)},
            {"best", item.best ? Json(item.best->point) : Json()}};
  };
  return dumped({{"title", readable(std::filesystem::path(manifest.specification.path).filename().string())},
                 {"version", manifest.version},
                 {"devices", jsonArray(manifest.devices, jsonDevice)},
                 {"parameters", parametersJson(manifest)},
                 {"counts", countsJson(summary)},
                 {"columns", jsonArray(layout.columns(), readable)},
                 {"labels", jsonArray(summary.labels, labelJson)},
                 {"bestLabel", summary.bestLabel ? Json(*summary.bestLabel) : Json()},
                 {"bestPoint", summary.bestMean ? Json(summary.bestMean->point) : Json()},
                 {"cases", jsonArray(summary.cases, caseJson)}});
}

}  // namespace voxql::cohort
