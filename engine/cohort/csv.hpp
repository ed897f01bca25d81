#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxql::cohort {

struct CsvRecord {
  /// Where it starts, from 1.
  int line = 0;
  /// Trimmed, and without the empty ones at the end.
  std::vector<std::string> cells;
  /// Whether the text ended inside its quotes.
  bool unclosed = false;
};

/// The first `most` records that are not empty, from text with "\n" after each line.
std::vector<CsvRecord> readCsv(std::string_view text, char separator, std::size_t most = std::string_view::npos);

/// `text` as a cell that a spreadsheet shows as text and does not compute.
std::string csvText(std::string_view text);

}  // namespace voxql::cohort
