#include "report/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "report/value_text.hpp"

namespace voxql {
namespace {

bool looksLikeFormula(std::string_view text) {
  return text.starts_with('\t') || text.starts_with('\r') || trimmedCell(text).find_first_of("=+-@") == 0;
}

}  // namespace

std::string csvCell(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return std::isnan(*number) ? "nan" : fmt::format("{}", *number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  return csvText(exactText(value));
}

std::optional<CsvRecord> CsvReader::next() {
  while (!rest_.empty()) {
    CsvRecord record{line_};
    do {
      record.cells.push_back(cell(record.unclosed));
    } while (take(1).starts_with(ends_.front()));
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (!record.cells.empty()) return record;
  }
  return std::nullopt;
}

std::string_view CsvReader::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<int>(std::ranges::count(taken, '\n'));
  return taken;
}

std::string CsvReader::cell(bool& unclosed) {
  std::string text;
  take(rest_.find_first_not_of(' '));
  // A second pair of quotes straight after the first stands for one quote.
  for (bool first = true; rest_.starts_with('"'); first = false) {
    take(1);
    if (!first) text += '"';
    text += take(rest_.find('"'));
    unclosed = take(1).empty();
  }
  text += take(rest_.find_first_of(ends_));
  return std::string(trimmedCell(text));
}

std::string_view trimmedCell(std::string_view text) {
  constexpr std::array<std::string_view, 7> blanks{" ", "\t", "\n", "\r", "\u00A0", "\u200B", "\uFEFF"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string csvText(std::string_view text) {
  std::string guarded = (looksLikeFormula(text) ? "'" : "") + readable(text);
  // Semicolons and tabs too, since a spreadsheet may split at those, and find a formula behind one.
  if (guarded.find_first_of(",;\t\"\n\r") == std::string::npos) return guarded;
  return '"' + replaced(guarded, '"', "\"\"") + '"';
}

std::string csvLine(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) line += (&cell == cells.data() ? "" : ",") + (cell ? csvCell(*cell) : "");
  return line + '\n';
}

}  // namespace voxql
