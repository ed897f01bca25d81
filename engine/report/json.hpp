#pragma once

#include <string>
#include <string_view>

#include "voxql/report.hpp"

namespace voxql {

/// The object that VoxLogicA's `--json` prints, on one line.
std::string voxLogicaJson(const Report& report, std::string_view log);

/// The report's launches in Chrome's trace event format.
std::string chromeTrace(const Report& report);

}  // namespace voxql
