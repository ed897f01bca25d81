#pragma once

#include <string>

#include "voxql/report.hpp"

namespace voxql {

/// As a log line shows it: 10 significant digits with ".0" on whole numbers, "true", quoted text, "[1.0, 2.5]".
std::string roundedText(const Value& value);

/// On one line, as ImgQL writes it: `[true, false]`, `{"n" 1.0}`.
std::string roundedText(const Compound& compound);

/// As `--json` gives it: the shortest digits that read back exactly, "NaN", "Infinity", "True", bare text, "[1, 2.5]".
std::string exactText(const Value& value);

}  // namespace voxql
