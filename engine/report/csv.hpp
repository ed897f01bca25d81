#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "voxql/report.hpp"

namespace voxql {

struct CsvRecord {
  /// Where it starts, from 1.
  int line = 0;
  /// Trimmed, and without the empty ones at the end.
  std::vector<std::string> cells;
  /// Whether the text ended inside its quotes.
  bool unclosed = false;
};

/// Reads text that has "\n" between its lines.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), ends_{separator, '\n'} {}

  /// The next record that is not empty.
  std::optional<CsvRecord> next();

 private:
  std::string_view take(std::size_t count);
  std::string cell(bool& unclosed);

  std::string_view rest_;
  std::string ends_;
  int line_ = 1;
};

/// Without blanks, no-break spaces and zero-width spaces at either end.
std::string_view trimmedCell(std::string_view text);

/// None for an empty cell.
using Cell = std::optional<Value>;

/// `text` as a cell that a spreadsheet shows as text and does not compute.
std::string csvText(std::string_view text);
/// Numbers have the fewest digits that read back exactly.
std::string csvCell(const Value& value);
/// With its line break.
std::string csvLine(const std::vector<Cell>& cells);

}  // namespace voxql
