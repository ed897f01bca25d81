#include "cohort/table.hpp"

#include <fmt/core.h>

#include <cmath>

#include "cohort/csv.hpp"
#include "report/value_text.hpp"

namespace voxql::cohort {
namespace {

std::string fullPrecision(double number) { return std::isnan(number) ? "nan" : fmt::format("{}", number); }

std::string csvCell(const Cell& cell) {
  if (!cell) return {};
  if (const auto* number = std::get_if<double>(&*cell)) return fullPrecision(*number);
  if (const auto* truth = std::get_if<bool>(&*cell)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&*cell)) return csvText(*text);
  return csvText(exactText(*cell));
}

std::string csvLine(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) line += csvCell(cell) + ",";
  line.back() = '\n';
  return line;
}

}  // namespace

Value sweptValue(const std::string& text) {
  if (const std::optional<double> number = sweptNumber(text)) return *number;
  if (text == "true" || text == "false") return text == "true";
  return text;
}

TableLayout::TableLayout(const std::vector<Sweep>& sweeps) : points_(pointsOf(sweeps)) {
  for (const Sweep& sweep : sweeps) sweptColumns_.push_back(claimColumn(sweep.name));
}

std::string TableLayout::claimColumn(const std::string& name) {
  std::string column = name;
  // Compared as written, since the guard makes "=a" and "'=a" the same.
  for (int suffix = 2; !taken_.insert(csvText(column)).second; ++suffix) column = fmt::format("{}.{}", name, suffix);
  return column;
}

void TableLayout::addLabels(const CaseResult& result) {
  for (const Row& row : result.rows) {
    std::map<std::string_view, std::size_t> repeats;
    for (const Printed& print : row.prints) {
      const bool isNew = places_.try_emplace({print.label, repeats[print.label]++}, labelColumns_.size()).second;
      if (isNew) labelColumns_.push_back(claimColumn(print.label));
    }
  }
}

std::vector<std::string> TableLayout::columns() const {
  std::vector<std::string> names{"case"};
  names.insert(names.end(), sweptColumns_.begin(), sweptColumns_.end());
  names.insert(names.end(), labelColumns_.begin(), labelColumns_.end());
  names.insert(names.end(), {"status", "error"});
  return names;
}

std::optional<std::size_t> TableLayout::findLabel(const std::string& name) const {
  for (std::size_t place = 0; place < labelColumns_.size(); ++place) {
    if (labelColumns_[place] == name) return place;
  }
  const auto first = places_.find({name, 0});
  return first == places_.end() ? std::nullopt : std::optional(first->second);
}

std::vector<Cell> TableLayout::labelCells(const Row& row) const {
  std::vector<Cell> found(labelColumns_.size());
  std::map<std::string_view, std::size_t> repeats;
  for (const Printed& print : row.prints) found[places_.at({print.label, repeats[print.label]++})] = print.value;
  return found;
}

std::vector<Cell> TableLayout::cells(const CaseResult& result, std::size_t point) const {
  const Row& row = result.rows.at(point);
  std::vector<Cell> found{result.name};
  for (const std::string& value : points_.at(point).values) found.emplace_back(sweptValue(value));
  for (Cell& cell : labelCells(row)) found.push_back(std::move(cell));
  found.emplace_back(std::string(row.error.empty() ? "ok" : "error"));
  found.push_back(row.error.empty() ? Cell() : Cell(row.error));
  return found;
}

std::string TableLayout::csvHeader() const {
  const std::vector<std::string> names = columns();
  return csvLine({names.begin(), names.end()});
}

std::string TableLayout::csvRows(const CaseResult& result) const {
  std::string lines;
  for (std::size_t point = 0; point < points_.size(); ++point) lines += csvLine(cells(result, point));
  return lines;
}

std::string tableCsv(const std::vector<Sweep>& sweeps, const std::vector<CaseResult>& results) {
  TableLayout layout(sweeps);
  for (const CaseResult& result : results) layout.addLabels(result);
  std::string text = layout.csvHeader();
  for (const CaseResult& result : results) text += layout.csvRows(result);
  return text;
}

}  // namespace voxql::cohort
