#include "cohort/case_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <tuple>

#include "cohort/csv.hpp"
#include "cohort/text.hpp"
#include "core/encoding.hpp"
#include "core/limits.hpp"
#include "voxql/error.hpp"

namespace voxql::cohort {
namespace {

/// The $KEYs that a specification may mean, in whatever letter case.
class KeyUses {
 public:
  explicit KeyUses(const std::string& source) {
    constexpr std::size_t longestKey = 256;
    for (std::size_t at = source.find('$'); at != std::string::npos; at = source.find('$', at + 1)) {
      const std::string after = source.substr(at + (source[at + 1] == '{' ? 2 : 1), longestKey);
      uses_.insert(after.substr(0, after.find_first_of("\"\n")));
    }
  }

  std::set<std::string> spellingsOf(const std::string& key) const {
    std::set<std::string> spellings;
    for (const std::string& use : uses_) {
      const std::string start = use.substr(0, key.size());
      if (!key.empty() && upperCase(start) == upperCase(key)) spellings.insert(start);
    }
    return spellings;
  }

  bool isKey(const std::string& cell) const { return upperCase(cell) == "NAME" || !spellingsOf(cell).empty(); }

 private:
  std::set<std::string> uses_;
};

struct TableShape {
  char separator = ',';
  /// Among the records that are not empty.
  std::size_t header = 0;
};

std::string readTableText(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) { return Error(cause, {path.string()}); };
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; file; bytes.append(block.data(), file.gcount())) {
    if (bytes.size() > limits::caseTableBytes) {
      throw refuse(fmt::format("the table of cases is past the limit of {} bytes", limits::caseTableBytes));
    }
    file.read(block.data(), block.size());
  }
  if (!file.eof()) throw refuse("the table of cases cannot be read: " + std::generic_category().message(errno));
  const std::optional<std::string> text = decodeText(bytes);
  if (!text) throw refuse("this is not text. --cases takes a folder or a CSV file; save a workbook as CSV first");
  return *text;
}

/// The header is the first record with the most known keys; failing any, the first record.
TableShape shapeOf(std::string_view text, std::string_view separators, const KeyUses& keys) {
  constexpr std::size_t titleRows = 50;
  TableShape shape{separators.front()};
  std::tuple<std::ptrdiff_t, int, std::size_t> bestScore{-1, 0, 0};
  for (const char separator : separators) {
    const std::vector<CsvRecord> records = readCsv(text, separator, titleRows);
    for (std::size_t row = 0; row < records.size(); ++row) {
      const std::vector<std::string>& cells = records[row].cells;
      const auto known = std::ranges::count_if(cells, [&](const std::string& cell) { return keys.isKey(cell); });
      const std::tuple score{known, -records[row].line, cells.size()};
      if (score <= bestScore) continue;
      bestScore = score;
      shape = {separator, row};
    }
  }
  return shape;
}

/// The keys that each column sets.
std::vector<std::set<std::string>> columnKeys(const CsvRecord& header, const KeyUses& keys, const std::string& file) {
  std::vector<std::set<std::string>> columns;
  std::set<std::string> seen;
  for (const std::string& title : header.cells) {
    std::set<std::string>& spellings = columns.emplace_back();
    const std::string upper = upperCase(title);
    if (title.empty() || upper == "OUTPUTDIR") continue;
    if (!seen.insert(upper).second && keys.isKey(title)) {
      throw Error(fmt::format("two columns are named {}", upper), {file, header.line});
    }
    spellings = keys.spellingsOf(title);
    spellings.insert({title, upper});
  }
  return columns;
}

}  // namespace

std::vector<Case> readCaseTable(const std::filesystem::path& path, const std::string& source) {
  const KeyUses keys(source);
  std::string text = readTableText(path);
  std::string separators = ",;\t|";
  // Excel's own way to name the separator.
  if (lowerCase(text.substr(0, 4)) == "sep=" && text.find('\n') == 5) {
    separators = text.substr(4, 1);
    text.erase(0, 5);
  }
  const TableShape shape = shapeOf(text, separators, keys);
  const std::vector<CsvRecord> records = readCsv(text, shape.separator);
  if (records.empty()) return {};
  if (records.back().unclosed) throw Error("a quote is never closed", {path.string(), records.back().line});

  const CsvRecord& header = records[shape.header];
  const std::vector<std::set<std::string>> columns = columnKeys(header, keys, path.string());
  const std::filesystem::path base = fullPath(path.parent_path());
  std::vector<Case> cases;
  for (std::size_t row = shape.header + 1; row < records.size(); ++row) {
    const std::vector<std::string>& cells = records[row].cells;
    // Tables that were joined end to end repeat their header.
    if (cells == header.cells) continue;
    Case& item = cases.emplace_back(Case{.base = base});
    for (std::size_t column = 0; column < columns.size(); ++column) {
      for (const std::string& key : columns[column]) item.settings[key] = column < cells.size() ? cells[column] : "";
    }
    item.name = item.settings["NAME"];
    if (cells.size() > columns.size()) {
      item.fault = fmt::format("{}:{}: the row has {} cells and the header {}; put a cell with the separator in quotes",
                               path.filename().string(), records[row].line, cells.size(), columns.size());
    }
  }
  return cases;
}

}  // namespace voxql::cohort
