#include "cohort/results/table_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "cohort/paths.hpp"
#include "cohort/results/table.hpp"
#include "core/atomic_file.hpp"

namespace voxql::cohort {
namespace {

std::string pathOfStem(const std::string& stem) { return fmt::format("{}/{}.csv", tablesFolder, stem); }

}  // namespace

std::string tablePath(const std::string& label) { return pathOfStem(folderNames({label})[0]); }

std::vector<TableFiles::Key> TableFiles::keysOf(const PointResult& row) {
  std::vector<Key> keys;
  keys.reserve(row.tables.size());
  std::map<std::string_view, std::size_t> repeats;
  for (const PrintedTable& table : row.tables) keys.emplace_back(table.label, table.columns, repeats[table.label]++);
  return keys;
}

void TableFiles::add(const CaseResult& result) {
  for (const PointResult& row : result.rows) {
    const PrintedTable* table = row.tables.data();
    for (const Key& key : keysOf(row)) {
      const auto [place, isNew] = places_.try_emplace(key, entries_.size());
      if (isNew) {
        ColumnNames names({"case"});
        std::vector<std::string> columns{"case"};
        for (const Sweep& sweep : sweeps_) columns.push_back(names.claim(sweep.name));
        for (const std::string& column : table->columns) columns.push_back(names.claim(column));
        entries_.push_back({{table->label, std::move(columns)}, cases_});
      }
      entries_[place->second].file.rows += table++->size();
      entries_[place->second].lastCase = cases_;
    }
    for (const SavedFile& file : row.saves) {
      const std::filesystem::path path = file.path;
      if (path.parent_path() == tablesFolder && path.extension() == ".csv") saved_.insert(path.stem());
    }
  }
  ++cases_;
}

std::vector<TableFile> TableFiles::files() const {
  std::vector<std::string> names(saved_.begin(), saved_.end());
  for (const OpenTable& entry : entries_) names.push_back(entry.file.label);
  const std::vector<std::string> stems = folderNames(names);
  std::vector<TableFile> named;
  for (const OpenTable& entry : entries_) {
    TableFile file = entry.file;
    file.path = pathOfStem(stems[saved_.size() + named.size()]);
    if (file.path != tablePath(file.label)) {
      file.warning =
          fmt::format("a table \"{}\" is in {}, since {} is {}", file.label, file.path, tablePath(file.label),
                      saved_.contains(file.label) ? "a save of the case named tables" : "another table");
    }
    named.push_back(std::move(file));
  }
  return named;
}

void TableFiles::forEachPart(const CaseResult& result, const Visit& visit) const {
  for (std::size_t point = 0; point < result.rows.size(); ++point) {
    const PrintedTable* table = result.rows[point].tables.data();
    for (const Key& key : keysOf(result.rows[point])) visit(places_.at(key), points_.at(point), *table++);
  }
}

void TableFiles::write(const std::filesystem::path& out, const std::function<CaseResult(std::size_t)>& caseAt) const {
  // A label with $NAME gives each case a file of its own.
  constexpr std::size_t mostOpen = 64;
  const std::vector<TableFile> named = files();
  for (std::size_t first = 0; first < named.size(); first += mostOpen) {
    std::deque<StagedFile> open;
    std::size_t lastCase = 0;
    for (std::size_t place = first; place < std::min(first + mostOpen, named.size()); ++place) {
      open.emplace_back(out / named[place].path)
          .append(csvLine({named[place].columns.begin(), named[place].columns.end()}));
      lastCase = std::max(lastCase, entries_[place].lastCase);
    }
    for (std::size_t index = entries_[first].firstCase; index <= lastCase; ++index) {
      const CaseResult result = caseAt(index);
      forEachPart(result, [&](std::size_t place, const SweepPoint& point, const PrintedTable& table) {
        if (place < first || place >= first + open.size()) return;
        std::string start = csvText(result.name) + ',';
        for (const std::string& value : point.values) start += csvCell(sweptValue(value)) + ',';
        open[place - first].append(table.csvLines(start));
      });
    }
    for (StagedFile& file : open) file.commit();
  }
}

}  // namespace voxql::cohort
