#include <fmt/format.h>

#include <algorithm>

#include "report/csv.hpp"

namespace voxql {

const Value& Compound::cell(const std::string& label, std::size_t row) const {
  const auto column = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
  if (column == labels.size()) throw Error(fmt::format("there is no column \"{}\"", label));
  const std::size_t rows = values.size() / labels.size();
  if (row >= rows) throw Error(fmt::format("there is no row {} in a table of {}", row, rows));
  return values[row * labels.size() + column];
}

std::string Compound::toCsv() const {
  if (labels.empty()) throw Error("only a table or a row can be written as CSV");
  std::string text = csvLine({labels.begin(), labels.end()});
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::string written = csvCell(values[at]);
    // Readers pass over an empty line.
    text += written.empty() && labels.size() == 1 ? "\"\"" : written;
    text += (at + 1) % labels.size() == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace voxql
