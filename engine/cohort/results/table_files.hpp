#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// One printed table, over all cases and points.
struct TableFile {
  std::string label;
  /// `case`, the swept names, and its own with any suffixes.
  std::vector<std::string> columns;
  /// Relative to OUT.
  std::string path;
  std::size_t rows = 0;
  /// Empty unless another file has the name that its label gives.
  std::string warning;
};

/// The files of OUT/tables. Prints go to one file if they have the same label and columns, and come equally often
/// before in their rows. Give every result to add(), in the order of the cases, before asking for anything.
class TableFiles {
 public:
  /// It is given the place in files(), the point, and the rows that a case has there.
  using Visit = std::function<void(std::size_t, const SweepPoint&, const PrintedTable&)>;

  explicit TableFiles(const std::vector<Sweep>& sweeps) : sweeps_(sweeps), points_(pointsOf(sweeps)) {}

  void add(const CaseResult& result);

  std::vector<TableFile> files() const;
  void forEachPart(const CaseResult& result, const Visit& visit) const;
  /// `caseAt` gives the results again, by their order. Throws Error.
  void write(const std::filesystem::path& out, const std::function<CaseResult(std::size_t)>& caseAt) const;

 private:
  using Key = std::tuple<std::string, std::vector<std::string>, std::size_t>;

  struct OpenTable {
    TableFile file;
    std::size_t firstCase = 0;
    std::size_t lastCase = 0;
  };

  static std::vector<Key> keysOf(const PointResult& row);

  std::vector<Sweep> sweeps_;
  std::vector<SweepPoint> points_;
  std::map<Key, std::size_t> places_;
  std::vector<OpenTable> entries_;
  std::size_t cases_ = 0;
  /// The CSV files that a case named like the folder has saved there, without their extension.
  std::set<std::string> saved_;
};

/// Where a table goes unless another file has that name; relative to OUT.
std::string tablePath(const std::string& label);

}  // namespace voxql::cohort
