#pragma once

#include <string>
#include <string_view>

#include "cohort/cases/job_keys.hpp"
#include "report/csv.hpp"

namespace voxql::cohort {

struct TableHeader {
  char separator = ',';
  CsvRecord record;
};

/// Tells the header from titles and cases by the keys that it names. Throws Error where that leaves a doubt.
TableHeader findHeader(std::string_view text, std::string_view separators, const JobKeys& keys,
                       const std::string& file);

}  // namespace voxql::cohort
