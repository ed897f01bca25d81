#include "cohort/store/printed_table.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "report/csv.hpp"

namespace voxql::cohort {
namespace {

/// Removes a cell from `rows`, with the comma or line break after it.
std::string_view takeCell(std::string_view& rows) {
  const std::size_t length = std::ranges::find_if(rows, [](char at) { return at == ',' || at == '\n'; }) - rows.begin();
  const std::string_view cell = rows.substr(0, length);
  rows.remove_prefix(std::min(length + 1, rows.size()));
  return cell;
}

Value cellValue(std::string_view cell, const std::vector<std::string>& strings) {
  if (cell == "true" || cell == "false") return cell == "true";
  if (const std::optional<double> number = parsed<double>(cell)) return *number;
  const std::optional<std::size_t> place = cell.starts_with('#') ? parsed<std::size_t>(cell.substr(1)) : std::nullopt;
  if (!place || *place >= strings.size()) throw Error("the record of a table is damaged");
  return strings[*place];
}

}  // namespace

PrintedTable PrintedTable::of(std::string label, const Compound& table) {
  PrintedTable made{std::move(label), table.labels};
  std::map<std::string_view, std::size_t> places;
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    if (const auto* text = std::get_if<std::string>(&table.values[at])) {
      const auto [known, isNew] = places.try_emplace(*text, places.size());
      if (isNew) made.strings.push_back(*text);
      made.rows += '#' + std::to_string(known->second);
    } else {
      made.rows += csvCell(table.values[at]);
    }
    made.rows += (at + 1) % table.labels.size() == 0 ? '\n' : ',';
  }
  return made;
}

std::size_t PrintedTable::size() const { return std::ranges::count(rows, '\n'); }

void PrintedTable::forEachRow(std::size_t most, const std::function<void(const std::vector<Value>&)>& visit) const {
  std::vector<Value> cells(columns.size());
  for (std::string_view rest = rows; !rest.empty() && !cells.empty() && most > 0; --most) {
    for (Value& cell : cells) cell = cellValue(takeCell(rest), strings);
    visit(cells);
  }
}

std::string PrintedTable::csvLines(std::string_view start) const {
  std::string lines;
  for (std::string_view rest = rows; !rest.empty() && !columns.empty();) {
    lines += start;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string_view cell = takeCell(rest);
      cell.starts_with('#') ? lines += csvCell(cellValue(cell, strings)) : lines += cell;
      lines += column + 1 < columns.size() ? ',' : '\n';
    }
  }
  return lines;
}

}  // namespace voxql::cohort
