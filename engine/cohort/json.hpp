#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include "cohort/manifest.hpp"

namespace voxql::cohort {

using Json = nlohmann::ordered_json;

inline std::string dumped(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Items, typename Convert>
Json jsonArray(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// "nan", "inf" or "-inf" where JSON has no number.
inline Json jsonNumber(double number) {
  if (std::isfinite(number)) return number;
  return std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
}

inline Json jsonDevice(const DeviceInfo& device) {
  return {{"name", device.name}, {"type", device.type}, {"platform", device.platform}, {"driver", device.driver}};
}

inline Json jsonTiming(const Manifest& manifest) {
  const Timing& timing = manifest.effort.timing;
  return {{"load", timing.load},       {"plan", timing.plan}, {"build", timing.build},
          {"compute", timing.compute}, {"save", timing.save}, {"total", manifest.totalMs}};
}

}  // namespace voxql::cohort
