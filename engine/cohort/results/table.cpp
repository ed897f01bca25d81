#include "cohort/results/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace voxql::cohort {

Value sweptValue(const std::string& text) {
  if (const std::optional<double> number = sweptNumber(text)) return *number;
  if (text == "true" || text == "false") return text == "true";
  return text;
}

TableLayout::TableLayout(const std::vector<std::string>& keep, const std::vector<Sweep>& sweeps)
    : points_(pointsOf(sweeps)) {
  for (const std::string& title : keep) leadingColumns_.push_back(names_.claim(title));
  for (const Sweep& sweep : sweeps) leadingColumns_.push_back(names_.claim(sweep.name));
}

std::string ColumnNames::claim(const std::string& name) {
  std::string column = name;
  // Compared as written, since the guard makes "=a" and "'=a" the same.
  while (!taken_.insert(csvText(column)).second) column = fmt::format("{}.{}", name, 2 + suffixes_[name]++);
  return column;
}

void TableLayout::addLabels(const CaseResult& result) {
  for (const PointResult& row : result.rows) {
    std::map<std::string_view, std::size_t> repeats;
    for (const LabelledCell& print : row.prints) {
      const bool isNew = places_.try_emplace({print.label, repeats[print.label]++}, labelColumns_.size()).second;
      if (isNew) labelColumns_.push_back(names_.claim(print.label));
    }
  }
}

std::vector<std::string> TableLayout::columns() const {
  std::vector<std::string> names = leadingColumns_;
  names.insert(names.end(), labelColumns_.begin(), labelColumns_.end());
  names.insert(names.end(), {"status", "error"});
  return names;
}

std::optional<std::size_t> TableLayout::findLabel(const Criterion& best) const {
  if (best.label.empty()) return std::nullopt;
  const auto column = std::ranges::find(labelColumns_, best.label);
  if (column != labelColumns_.end()) return column - labelColumns_.begin();
  const auto first = places_.find({best.label, 0});
  return first == places_.end() ? std::nullopt : std::optional(first->second);
}

void TableLayout::requireLabel(const Criterion& best) const {
  if (best.label.empty() || findLabel(best)) return;
  const std::string labels = fmt::format("\"{}\"", fmt::join(labelColumns_, "\", \""));
  throw Error(fmt::format("{} names \"{}\", but the specification prints {}", best.lowest ? "--best-min" : "--best",
                          best.label, labelColumns_.empty() ? "nothing" : labels));
}

std::vector<Cell> TableLayout::labelCells(const PointResult& row) const {
  std::vector<Cell> found(labelColumns_.size());
  std::map<std::string_view, std::size_t> repeats;
  for (const LabelledCell& print : row.prints) found[places_.at({print.label, repeats[print.label]++})] = print.value;
  return found;
}

std::vector<Cell> TableLayout::pointCells(const CaseResult& result, std::size_t point) const {
  const PointResult& row = result.rows.at(point);
  std::vector<Cell> found;
  for (const std::string& value : points_.at(point).values) found.emplace_back(sweptValue(value));
  for (Cell& cell : labelCells(row)) found.push_back(std::move(cell));
  found.emplace_back(std::string(row.error.empty() ? "ok" : "error"));
  found.push_back(row.error.empty() ? Cell() : Cell(row.error));
  return found;
}

std::string TableLayout::csvRows(const CaseResult& result) const {
  std::string start = csvText(result.name) + ",";
  // A number such as -1.50 stays as it was typed, and needs no guard.
  for (const std::string& cell : result.kept) start += (sweptNumber(cell) ? cell : csvText(cell)) + ",";
  std::string lines;
  for (std::size_t point = 0; point < points_.size(); ++point) lines += start + csvLine(pointCells(result, point));
  return lines;
}

}  // namespace voxql::cohort
