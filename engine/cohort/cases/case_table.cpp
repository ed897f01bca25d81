#include "cohort/cases/case_table.hpp"

#include <fmt/format.h>

#include "cohort/cases/header.hpp"
#include "cohort/paths.hpp"
#include "core/atomic_file.hpp"
#include "core/encoding.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace voxql::cohort {
namespace {

/// The one with the longest title that fits, as with the keys of `--set`.
std::optional<std::size_t> columnFor(const KeyUse& use, const std::vector<std::string>& titles) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < titles.size(); ++column) {
    const std::string& title = titles[column];
    if (!use.fits(title) || (!use.kept && upperCase(title) == "OUTPUTDIR")) continue;
    const std::size_t longest = found ? titles[*found].size() : 0;
    if (title.size() == longest) throw Error("two columns are named " + upperCase(title));
    if (title.size() > longest) found = column;
  }
  return found;
}

}  // namespace

UsedColumns::UsedColumns(const std::vector<std::string>& titles, const JobKeys& keys, WarningSet& warnings) {
  for (const KeyUse& use : keys.uses) {
    const std::optional<std::size_t> column = columnFor(use, titles);
    if (!column && use.kept) throw Error(fmt::format("--keep names \"{}\", but there is no such column", use.text));
    if (!column) continue;
    if (use.kept) {
      kept_.push_back(*column);
      continue;
    }
    const std::string& title = titles[*column];
    const std::string key = use.text.substr(0, title.size());
    keys_[*column].insert({title, upperCase(title), key});
    if (use.fitsAsWord(title)) continue;
    warnings.insert(
        fmt::format("in \"${}\", the key is the column {}; write ${{{}}} if that is meant", use.text, title, key));
  }
  for (std::size_t column = 0; column < titles.size(); ++column) {
    const auto let = keys.lets.find(upperCase(titles[column]));
    if (let == keys.lets.end() || keys_.contains(column)) continue;
    warnings.insert(
        fmt::format("the column {0} is not used for `let {1}`; --let '{1}=${2}' would give it each case's value",
                    titles[column], let->second, let->first));
  }
}

Case UsedColumns::caseOf(const std::filesystem::path& base,
                         const std::function<std::string(std::size_t)>& cellAt) const {
  Case item{.base = base};
  for (const auto& [column, keys] : keys_) {
    const std::string cell = cellAt(column);
    for (const std::string& key : keys) item.settings[key] = cell;
  }
  for (const std::size_t column : kept_) item.kept.push_back(cellAt(column));
  item.name = item.settings["NAME"];
  return item;
}

std::map<std::string, std::size_t> UsedColumns::everyKey(const std::vector<std::string>& titles) const {
  std::map<std::string, std::size_t> columns{{"NAME", 0}};
  for (std::size_t column = 0; column < titles.size(); ++column) {
    const std::string capitals = upperCase(titles[column]);
    if (!capitals.empty() && capitals != "OUTPUTDIR") columns[titles[column]] = columns[capitals] = column;
  }
  for (const auto& [column, keys] : keys_) {
    for (const std::string& key : keys) columns[key] = column;
  }
  return columns;
}

void forEachCell(const Case& item, const std::function<void(const std::string&, std::string_view)>& visit) {
  if (!item.row.columns) return;
  std::vector<std::string_view> cells;
  for (std::string_view rest = item.row.cells; !rest.empty(); rest.remove_prefix(cells.back().size() + 1)) {
    cells.push_back(rest.substr(0, rest.find('\0')));
  }
  for (const auto& [key, column] : *item.row.columns) {
    visit(key, key == "NAME" ? std::string_view(item.name) : column < cells.size() ? cells[column] : "");
  }
}

std::string readTableText(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) { return Error(cause, {path.string()}); };
  const std::optional<std::string> bytes = readFile(path, limits::caseTableBytes + 1);
  if (!bytes) throw refuse("the table of cases cannot be read: " + std::generic_category().message(errno));
  if (bytes->size() > limits::caseTableBytes) {
    throw refuse(fmt::format("the table of cases is past the limit of {} bytes", limits::caseTableBytes));
  }
  std::optional<std::string> text = decodeText(*bytes);
  if (!text) throw refuse("this is not text. --cases takes a folder or a CSV file; save a workbook as CSV first");
  return std::move(*text);
}

std::vector<Case> tableCases(std::string_view text, const std::filesystem::path& path, const JobKeys& keys,
                             WarningSet& warnings) {
  std::string_view separators = ",;\t|";
  // Excel's own way to name the separator.
  if (lowerCase(text.substr(0, 4)) == "sep=" && text.find('\n') == 5) {
    separators = text.substr(4, 1);
    text.remove_prefix(5);
  }
  const TableHeader header = findHeader(text, separators, keys, path);
  const std::vector<std::string>& titles = header.record.cells;
  const std::filesystem::path base = fullPath(path.parent_path());
  std::optional<UsedColumns> columns;
  WholeRow blank;
  std::vector<Case> cases;
  CsvReader reader(text, header.separator);
  while (const std::optional<CsvRecord> record = reader.next()) {
    const std::vector<std::string>& cells = record->cells;
    try {
      if (record->unclosed) throw Error("a quote is never closed");
      if (record->line == header.record.line) {
        columns.emplace(titles, keys, warnings);
        blank.columns = std::make_shared<std::map<std::string, std::size_t>>(columns->everyKey(titles));
      }
    } catch (const Error& error) {
      throw Error(error.cause(), {path, record->line});
    }
    // Tables that were joined end to end repeat their header.
    if (!columns || cells == titles) continue;
    cases.push_back(columns->caseOf(base, [&](std::size_t at) { return at < cells.size() ? cells[at] : ""; }));
    cases.back().row = blank;
    for (const std::string& cell : cells) cases.back().row.cells.append(cell).push_back('\0');
    if (cells.size() <= titles.size()) continue;
    cases.back().fault =
        fmt::format("{}:{}: the row has {} cells and the header {}; put a cell with the separator in quotes",
                    path.filename().string(), record->line, cells.size(), titles.size());
  }
  if (cases.empty()) throw Error("no cases: the table needs a header, and a row for each case below it", {path});
  return cases;
}

}  // namespace voxql::cohort
