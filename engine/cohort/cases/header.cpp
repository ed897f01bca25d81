#include "cohort/cases/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace voxql::cohort {
namespace {

constexpr std::size_t rowsSearched = 50;

/// The keys that a row names.
struct KeyScore {
  /// Those that only a column can give.
  std::size_t needed = 0;
  bool hasName = false;
  bool any = false;

  auto operator<=>(const KeyScore&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct ScoredRow : CsvRecord {
  KeyScore score;
};

std::vector<ScoredRow> scoredRows(CsvReader reader, const JobKeys& keys) {
  std::vector<ScoredRow> rows;
  for (auto record = reader.next(); record && rows.size() < rowsSearched; record = reader.next()) {
    KeyScore score;
    for (const KeyUse& use : keys.uses) {
      // "$IDflair" may mean a column ID, but a cell I is no sign of a header further down.
      const auto answers = [&](const std::string& cell) {
        return rows.empty() ? use.fits(cell) : use.fitsAsWord(cell);
      };
      if (std::ranges::none_of(record->cells, answers)) continue;
      score = {score.needed + (use.given == 0 ? 1 : 0), score.hasName || &use == keys.uses.data(), true};
    }
    rows.push_back({std::move(*record), score});
  }
  return rows;
}

/// "a0,a/0.a," for "p01,scans/12.nii".
std::string patternOf(const CsvRecord& record) {
  std::string pattern;
  for (const std::string& cell : record.cells) {
    for (const unsigned char byte : cell + ",") {
      const char kind = std::isdigit(byte) != 0 ? '0' : std::isalpha(byte) != 0 || byte > 0x7F ? 'a' : char(byte);
      if (!pattern.ends_with(kind)) pattern += kind;
    }
  }
  return pattern;
}

/// A row that may be the header in its place, or a case that would be lost as a title.
const ScoredRow* rivalOf(const std::vector<ScoredRow>& rows, const ScoredRow& header) {
  const auto looksLikeCase = [&](const std::string& pattern) {
    return std::ranges::any_of(rows,
                               [&](const auto& row) { return row.line > header.line && patternOf(row) == pattern; });
  };
  const bool headerLooksLikeCase = patternOf(header).find('0') != std::string::npos && looksLikeCase(patternOf(header));
  for (const ScoredRow& row : rows) {
    if (row.line > header.line && row.score == header.score && row.cells.size() > header.cells.size()) return &row;
    if (row.line >= header.line || row.cells.size() < header.cells.size()) continue;
    if (row.score.any) return &row;
    if (row.line + 1 == header.line && (headerLooksLikeCase || looksLikeCase(patternOf(row)))) return &row;
  }
  return nullptr;
}

}  // namespace

TableHeader findHeader(std::string_view text, std::string_view separators, const JobKeys& keys,
                       const std::string& file) {
  std::vector<ScoredRow> rows;
  std::size_t best = 0;
  char chosen = separators.front();
  const auto rank = [](const ScoredRow& row) { return std::tuple(row.score, -row.line, row.cells.size()); };
  for (const char separator : separators) {
    std::vector<ScoredRow> others = scoredRows({text, separator}, keys);
    const auto other = std::ranges::max_element(others, {}, rank);
    if (others.empty() || (!rows.empty() && rank(*other) <= rank(rows[best]))) continue;
    best = other - others.begin();
    chosen = separator;
    rows = std::move(others);
  }
  if (rows.empty()) return {};
  const ScoredRow& header = rows[best];
  if (!header.score.any) {
    throw Error("no row is a header: none names a column NAME, or one that the specification uses as a $KEY", {file});
  }
  if (const ScoredRow* rival = rivalOf(rows, header)) {
    throw Error(fmt::format("the header is in doubt: this line names columns, but line {} may be the header or a case. "
                            "Put the header first, with a title for each column",
                            rival->line),
                {file, header.line});
  }
  return {chosen, static_cast<const CsvRecord&>(header)};
}

}  // namespace voxql::cohort
