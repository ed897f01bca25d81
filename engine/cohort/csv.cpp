#include "cohort/csv.hpp"

#include <algorithm>

#include "cohort/text.hpp"
#include "core/encoding.hpp"

namespace voxql::cohort {
namespace {

class CsvScanner {
 public:
  CsvScanner(std::string_view text, char separator) : rest_(text), ends_{separator, '\n'} {}

  bool done() const { return rest_.empty(); }

  CsvRecord record() {
    CsvRecord record{line_};
    do {
      record.cells.push_back(cell(record.unclosed));
    } while (take(1) == ends_.substr(0, 1));
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    return record;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  std::string cell(bool& unclosed) {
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
    return std::string(trimmed(text));
  }

  std::string_view rest_;
  std::string ends_;
  int line_ = 1;
};

bool looksLikeFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  return trimmed(text).find_first_of("=+-@") == 0;
}

}  // namespace

std::vector<CsvRecord> readCsv(std::string_view text, char separator, std::size_t most) {
  std::vector<CsvRecord> records;
  for (CsvScanner scanner(text, separator); !scanner.done() && records.size() < most;) {
    CsvRecord record = scanner.record();
    if (!record.cells.empty()) records.push_back(std::move(record));
  }
  return records;
}

std::string csvText(std::string_view text) {
  std::string guarded = (looksLikeFormula(text) ? "'" : "") + readable(text);
  // Semicolons and tabs too, since a spreadsheet may split at those, and find a formula behind one.
  if (guarded.find_first_of(",;\t\"\n\r") == std::string::npos) return guarded;
  std::string quoted = "\"";
  for (const char letter : guarded) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace voxql::cohort
