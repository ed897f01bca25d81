#include "report/json.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>

#include "report/log.hpp"
#include "report/value_text.hpp"
#include "voxql/version.hpp"

namespace voxql {
namespace {

using Json = nlohmann::ordered_json;

constexpr int reportSchema = 1;
/// In the order of Value's alternatives, and of ImageKind.
constexpr std::array valueTypeNames{"number", "bool", "string", "list"};
constexpr std::array imageKindNames{"mask", "image", "model"};
constexpr std::array voxLogicaKindNames{"valuation(bool)", "valuation(number)", "model"};

/// Names and labels need not be UTF-8, and JSON must be.
std::string jsonText(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json numberJson(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  const bool negativeZero = number == 0 && std::signbit(number);
  const bool whole = std::abs(number) <= 0x1p53 && number == std::trunc(number) && !negativeZero;
  return whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json finiteOrNull(double number) { return std::isfinite(number) ? numberJson(number) : Json(); }

template <typename Items, typename Convert>
Json arrayOf(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json valueJson(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return numberJson(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return arrayOf(std::get<std::vector<double>>(value), numberJson);
}

Json withPlace(Json object, const Location& location) {
  if (!location.file.empty()) object["file"] = location.file;
  if (location.line > 0) object["line"] = location.line;
  if (location.column > 0) object["column"] = location.column;
  return object;
}

Json printJson(const Print& print) {
  Json json{{"label", print.label}, {"type", valueTypeNames[print.value.index()]}, {"value", valueJson(print.value)}};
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
          {"size", arrayOf(std::span(input.grid.size).first(axes), [](std::size_t length) { return length; })},
          {"spacing", arrayOf(std::span(input.grid.spacing).first(axes), numberJson)}};
}

Json deviceJson(const DeviceInfo& device) {
  if (device.name.empty()) return nullptr;
  return {{"name", device.name}, {"type", device.type}, {"platform", device.platform}, {"driver", device.driver}};
}

Json timingJson(const Timing& timing) {
  return {{"load", timing.load},
          {"plan", timing.plan},
          {"build", timing.build},
          {"compute", timing.compute},
          {"save", timing.save}};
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
  if (std::ranges::equal(extension, std::string_view(".gz"), {}, [](unsigned char c) { return std::tolower(c); })) {
    extension.insert(0, name.extension());
    name = name.stem();
  }
  return {{"name", name.string()},
          {"extension", extension},
          {"vltype", voxLogicaKindNames[static_cast<std::size_t>(save.kind)]},
          {"min", finiteOrNull(save.min)},
          {"max", finiteOrNull(save.max)}};
}

Json voxLogicaPrintJson(const Print& print) {
  return {{"name", print.label}, {"vltype", valueTypeNames[print.value.index()]}, {"value", exactText(print.value)}};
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
            {"prints", arrayOf(prints, printJson)},
            {"saves", arrayOf(saves, saveJson)},
            {"inputs", arrayOf(inputs, inputJson)},
            {"device", deviceJson(device)},
            {"timing_ms", timingJson(timing)},
            {"stats", statisticsJson(stats)},
            {"warnings", warnings},
            {"error", error ? errorJson(*error) : Json()}};
  if (!profile.empty()) json["profile"] = arrayOf(profile, launchJson);
  return jsonText(json, 1);
}

std::string voxLogicaJson(const Report& report, std::string_view log) {
  return jsonText({{"print", arrayOf(report.prints, voxLogicaPrintJson)},
                   {"layers", arrayOf(report.saves, layerJson)},
                   {"error", report.error ? report.error->what() : ""},
                   {"log", log}},
                  -1);
}

std::string chromeTrace(const Report& report) {
  return jsonText({{"traceEvents", arrayOf(report.profile, traceEventJson)},
                   {"displayTimeUnit", "ms"},
                   {"otherData", {{"version", version()}, {"device", report.device.name}}}},
                  -1);
}

}  // namespace voxql
