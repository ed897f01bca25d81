// The stored forms of CaseResult and Manifest. Fields may be added; any other change needs a new format number.
#include <fmt/core.h>

#include <limits>

#include "cohort/json.hpp"
#include "cohort/manifest.hpp"
#include "cohort/result.hpp"
#include "core/encoding.hpp"

namespace voxql::cohort {
namespace {

constexpr int storedFormat = 1;

/// JSON strings are Unicode, so other text is kept as a list of its bytes.
Json storeText(const std::string& text) {
  if (readable(text) == text) return text;
  return std::vector<unsigned char>(text.begin(), text.end());
}

std::string loadText(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  const auto bytes = json.get<std::vector<unsigned char>>();
  return {bytes.begin(), bytes.end()};
}

template <typename Convert>
auto loadArray(const Json& json, Convert convert) {
  std::vector<decltype(convert(json))> items;
  for (const Json& item : json) items.push_back(convert(item));
  return items;
}

double loadNumber(const Json& json) {
  if (!json.is_string()) return json.get<double>();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return json == "inf" ? infinity : json == "-inf" ? -infinity : std::numeric_limits<double>::quiet_NaN();
}

Json storePrint(const Printed& print) {
  Json json{{"label", storeText(print.label)}};
  if (!print.value) return json;
  const Value& value = *print.value;
  if (const auto* number = std::get_if<double>(&value)) json["number"] = jsonNumber(*number);
  if (const auto* truth = std::get_if<bool>(&value)) json["bool"] = *truth;
  if (const auto* text = std::get_if<std::string>(&value)) json["string"] = storeText(*text);
  if (const auto* list = std::get_if<std::vector<double>>(&value)) json["list"] = jsonArray(*list, jsonNumber);
  return json;
}

Printed loadPrint(const Json& json) {
  Printed print{loadText(json.at("label"))};
  if (json.contains("number")) print.value = loadNumber(json["number"]);
  if (json.contains("bool")) print.value = json["bool"].get<bool>();
  if (json.contains("string")) print.value = loadText(json["string"]);
  if (json.contains("list")) print.value = loadArray(json["list"], loadNumber);
  return print;
}

Json storeSave(const SavedFile& file) {
  return {
      {"path", storeText(file.path)}, {"mask", file.mask}, {"sha256", file.sha256}, {"content", file.contentSha256}};
}

SavedFile loadSave(const Json& json) {
  return {loadText(json.at("path")), json.at("mask").get<bool>(), loadText(json.at("sha256")),
          loadText(json.at("content"))};
}

Json storeRow(const Row& row) {
  return {{"prints", jsonArray(row.prints, storePrint)},
          {"saves", jsonArray(row.saves, storeSave)},
          {"error", storeText(row.error)}};
}

Row loadRow(const Json& json) {
  return {loadArray(json.at("prints"), loadPrint), loadArray(json.at("saves"), loadSave), loadText(json.at("error"))};
}

Json storeInput(const InputFile& file) {
  return {
      {"name", file.name}, {"path", storeText(file.path)}, {"sha256", file.sha256}, {"content", file.contentSha256}};
}

InputFile loadInput(const Json& json) {
  return {loadText(json.at("name")), loadText(json.at("path")), loadText(json.at("sha256")),
          loadText(json.at("content"))};
}

Json storeSource(const SourceFile& file) { return {{"path", storeText(file.path)}, {"sha256", file.sha256}}; }
SourceFile loadSource(const Json& json) { return {loadText(json.at("path")), loadText(json.at("sha256"))}; }

Json storeSweep(const Sweep& sweep) {
  return {{"name", storeText(sweep.name)}, {"values", jsonArray(sweep.values, storeText)}};
}
Sweep loadSweep(const Json& json) { return {loadText(json.at("name")), loadArray(json.at("values"), loadText)}; }

Json storePairs(const TextMap& map) {
  return jsonArray(map, [](const auto& pair) { return Json::array({storeText(pair.first), storeText(pair.second)}); });
}

TextMap loadPairs(const Json& json) {
  TextMap map;
  for (const Json& pair : json) map[loadText(pair.at(0))] = loadText(pair.at(1));
  return map;
}

DeviceInfo loadDevice(const Json& json) {
  return {.name = loadText(json.at("name")),
          .type = loadText(json.at("type")),
          .platform = loadText(json.at("platform")),
          .driver = loadText(json.at("driver"))};
}

Timing loadTiming(const Json& json) {
  const auto ms = [&json](const char* part) { return loadNumber(json.at(part)); };
  return {ms("load"), ms("plan"), ms("build"), ms("compute"), ms("save")};
}

Json parseStored(std::string_view text) {
  Json json = Json::parse(text);
  const int format = json.at("format").get<int>();
  if (format > storedFormat) throw LaterFormat(format, storedFormat);
  return json;
}

}  // namespace

LaterFormat::LaterFormat(int found, int known)
    : Error(fmt::format("it has format {}, from a later voxql; this one reads up to format {}", found, known)) {}

std::string CaseResult::firstError() const {
  for (const Row& row : rows) {
    if (!row.error.empty()) return row.error;
  }
  return {};
}

std::string serialize(const CaseResult& result) {
  return dumped({{"format", storedFormat},
                 {"name", storeText(result.name)},
                 {"folder", storeText(result.folder)},
                 {"key", result.key},
                 {"inputs", jsonArray(result.inputs, storeInput)},
                 {"rows", jsonArray(result.rows, storeRow)},
                 {"warnings", jsonArray(result.warnings, storeText)}});
}

CaseResult parseCaseResult(std::string_view line) try {
  const Json json = parseStored(line);
  return {.name = loadText(json.at("name")),
          .folder = loadText(json.at("folder")),
          .key = loadText(json.at("key")),
          .inputs = loadArray(json.at("inputs"), loadInput),
          .rows = loadArray(json.at("rows"), loadRow),
          .warnings = loadArray(json.at("warnings"), loadText)};
} catch (const Json::exception&) {
  throw Error("the record of a case is damaged");
}

std::string serialize(const Manifest& manifest) {
  const Json json{{"format", storedFormat},
                  {"version", manifest.version},
                  {"specification", storeSource(manifest.specification)},
                  {"imports", jsonArray(manifest.imports, storeSource)},
                  {"set", storePairs(manifest.settings)},
                  {"let", storePairs(manifest.lets)},
                  {"spacing", manifest.spacing},
                  {"sweeps", jsonArray(manifest.sweeps, storeSweep)},
                  {"best", storeText(manifest.best)},
                  {"shard", manifest.shard.index},
                  {"shards", manifest.shard.count},
                  {"cohort", manifest.cohortSha256},
                  {"complete", manifest.complete},
                  {"devices", jsonArray(manifest.devices, jsonDevice)},
                  {"resumed", manifest.resumed},
                  {"timing_ms", jsonTiming(manifest)},
                  {"launches", manifest.effort.launches},
                  {"cases", jsonArray(manifest.cases, storeText)}};
  return dumped(json, 1) + "\n";
}

Manifest parseManifest(std::string_view text) try {
  const Json json = parseStored(text);
  const auto count = [&json](const char* field) { return json.at(field).get<std::size_t>(); };
  return {.version = loadText(json.at("version")),
          .specification = loadSource(json.at("specification")),
          .imports = loadArray(json.at("imports"), loadSource),
          .settings = loadPairs(json.at("set")),
          .lets = loadPairs(json.at("let")),
          .spacing = loadArray(json.at("spacing"), loadNumber),
          .sweeps = loadArray(json.at("sweeps"), loadSweep),
          .best = loadText(json.at("best")),
          .shard = {count("shard"), count("shards")},
          .cohortSha256 = loadText(json.at("cohort")),
          .cases = loadArray(json.at("cases"), loadText),
          .complete = json.at("complete").get<bool>(),
          .devices = loadArray(json.at("devices"), loadDevice),
          .resumed = count("resumed"),
          .effort = {loadTiming(json.at("timing_ms")), count("launches")},
          .totalMs = loadNumber(json.at("timing_ms").at("total"))};
} catch (const Json::exception&) {
  throw Error("its record of the run is damaged");
}

}  // namespace voxql::cohort
