#include "report/json.hpp"

#include <array>
#include <filesystem>
#include <span>

#include "core/text.hpp"
#include "report/json_values.hpp"
#include "report/log.hpp"
#include "report/value_text.hpp"
#include "voxql/version.hpp"

namespace voxql {
namespace {

constexpr int reportSchema = 1;
/// In the order of ImageKind.
constexpr std::array imageKindNames{"mask", "image", "model", "labels", "table"};
constexpr std::array voxLogicaKindNames{"valuation(bool)", "valuation(number)", "model", "valuation(number)", "table"};

/// A whole number has no ".0".
Json numberJson(double number) {
  const bool negativeZero = number == 0 && std::signbit(number);
  const bool whole = std::abs(number) <= 0x1p53 && number == std::trunc(number) && !negativeZero;
  return whole ? Json(static_cast<std::int64_t>(number)) : jsonNumber(number);
}

Json valueJson(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return numberJson(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return jsonArray(std::get<std::vector<double>>(value), numberJson);
}

Json rowJson(const Compound& compound, std::size_t row) {
  Json cells = Json::object();
  for (std::size_t column = 0; column < compound.labels.size(); ++column) {
    cells[compound.labels[column]] = valueJson(compound.values[row * compound.labels.size() + column]);
  }
  return cells;
}

Json compoundJson(const Compound& compound) {
  if (compound.form == Compound::Form::row) return rowJson(compound, 0);
  if (compound.form == Compound::Form::list) {
    return compound.items.empty() ? jsonArray(compound.values, valueJson) : jsonArray(compound.items, compoundJson);
  }
  Json rows = Json::array();
  for (std::size_t row = 0; row < compound.size(); ++row) rows.push_back(rowJson(compound, row));
  return rows;
}

const char* typeNameOf(const Print& print) {
  return print.compound ? formNames.at(static_cast<std::size_t>(print.compound->form))
                        : valueTypeNames.at(print.value.index());
}

Json withPlace(Json object, const Location& location) {
  if (!location.file.empty()) object["file"] = location.file;
  if (location.line > 0) object["line"] = location.line;
  if (location.column > 0) object["column"] = location.column;
  return object;
}

Json printJson(const Print& print) {
  Json json{{"label", print.label},
            {"type", typeNameOf(print)},
            {"value", print.compound ? compoundJson(*print.compound) : valueJson(print.value)}};
  if (print.compound && print.compound->form == Compound::Form::table) json["columns"] = print.compound->labels;
  if (print.point > 0) json["point"] = print.point;
  return json;
}

Json saveJson(const Save& save) {
  Json json{{"path", save.path}, {"type", imageKindNames[static_cast<std::size_t>(save.kind)]}};
  if (save.point > 0) json["point"] = save.point;
  return json;
}

Json inputJson(const Input& input) {
  const auto axes = static_cast<std::size_t>(input.grid.dimension);
  return {{"name", input.name},
          {"path", input.path},
          {"size", jsonArray(std::span(input.grid.size).first(axes), [](std::size_t length) { return length; })},
          {"spacing", jsonArray(std::span(input.grid.spacing).first(axes), numberJson)}};
}

Json statisticsJson(const Statistics& stats) {
  return {{"nodes", stats.nodes},
          {"launches", stats.launches},
          {"bytes_to_device", stats.bytesToDevice},
          {"bytes_from_device", stats.bytesFromDevice},
          {"peak_device_bytes", stats.peakDeviceBytes},
          {"bytes_spilled", stats.bytesSpilled},
          {"cache_hits", stats.cacheHits},
          {"programs_compiled", stats.programsCompiled}};
}

Json launchJson(const LaunchProfile& launch) {
  return withPlace({{"kernel", launch.kernel},
                    {"operator", launch.operation},
                    {"start_ms", launch.startMs},
                    {"duration_ms", launch.durationMs},
                    {"bytes", launch.bytes}},
                   launch.location);
}

Json errorJson(const Error& error) {
  // Without a line, the file is what the message is about.
  const Location place = error.location().line > 0 ? Location{} : error.location();
  return withPlace({{"message", Error(error.cause(), place, error.details()).what()}}, error.location());
}

Json layerJson(const Save& save) {
  std::filesystem::path name = std::filesystem::path(save.path).filename();
  std::string extension = name.extension();
  name = name.stem();
  if (lowerCase(extension) == ".gz") {
    extension.insert(0, name.extension());
    name = name.stem();
  }
  return {{"name", name.string()},
          {"extension", extension},
          {"vltype", voxLogicaKindNames[static_cast<std::size_t>(save.kind)]},
          {"min", std::isfinite(save.min) ? numberJson(save.min) : Json()},
          {"max", std::isfinite(save.max) ? numberJson(save.max) : Json()}};
}

Json voxLogicaPrintJson(const Print& print) {
  return {{"name", print.label},
          {"vltype", typeNameOf(print)},
          {"value", print.compound ? jsonText(compoundJson(*print.compound)) : exactText(print.value)}};
}

Json traceEventJson(const LaunchProfile& launch) {
  return {{"name", launch.kernel},
          {"cat", launch.operation},
          {"ph", "X"},
          {"ts", launch.startMs * 1000},
          {"dur", launch.durationMs * 1000},
          {"pid", 1},
          {"tid", 1},
          {"args", {{"operator", launch.operation}, {"bytes", launch.bytes}, {"source", lineText(launch.location)}}}};
}

}  // namespace

std::string Report::toJson() const {
  Json json{{"schema", reportSchema},
            {"version", version()},
            {"status", error ? "error" : "ok"},
            {"prints", jsonArray(prints, printJson)},
            {"saves", jsonArray(saves, saveJson)},
            {"inputs", jsonArray(inputs, inputJson)},
            {"device", device.name.empty() ? Json() : deviceJson(device)},
            {"timing_ms", timingJson(timing)},
            {"stats", statisticsJson(stats)},
            {"warnings", warnings},
            {"error", error ? errorJson(*error) : Json()}};
  if (!profile.empty()) json["profile"] = jsonArray(profile, launchJson);
  return jsonText(json, 1) + "\n";
}

std::string voxLogicaJson(const Report& report, std::string_view log) {
  const Json json{{"print", jsonArray(report.prints, voxLogicaPrintJson)},
                  {"layers", jsonArray(report.saves, layerJson)},
                  {"error", report.error ? report.error->what() : ""},
                  {"log", log}};
  return jsonText(json) + "\n";
}

std::string chromeTrace(const Report& report) {
  const Json json{{"traceEvents", jsonArray(report.profile, traceEventJson)},
                  {"displayTimeUnit", "ms"},
                  {"otherData", {{"version", version()}, {"device", report.device.name}}}};
  return jsonText(json) + "\n";
}

}  // namespace voxql
