#include "parser/spelling.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"

namespace voxql::parser {
namespace {

constexpr std::size_t longestCompared = 40;

/// What other tools call an operator, and its name here.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {{"mean", "avg"},
                                                                      {"average", "avg"},
                                                                      {"maximum", "max"},
                                                                      {"minimum", "min"},
                                                                      {"total", "sum"},
                                                                      {"sd", "std"},
                                                                      {"stdev", "std"},
                                                                      {"stddev", "std"},
                                                                      {"count", "volume"},
                                                                      {"area", "volume"},
                                                                      {"vol", "volume"},
                                                                      {"absolute", "abs"},
                                                                      {"dilation", "dilate"},
                                                                      {"erosion", "erode"},
                                                                      {"open", "imopen"},
                                                                      {"opening", "imopen"},
                                                                      {"close", "imclose"},
                                                                      {"closing", "imclose"},
                                                                      {"smooth", "smoothen"},
                                                                      {"blur", "gaussian"},
                                                                      {"gauss", "gaussian"},
                                                                      {"distance", "dt"},
                                                                      {"edt", "dt"},
                                                                      {"label", "lcc"},
                                                                      {"largest", "maxvol"},
                                                                      {"fill", "fillHoles"},
                                                                      {"hist", "histogram"},
                                                                      {"iou", "jaccard"},
                                                                      {"recall", "sensitivity"},
                                                                      {"gray", "intensity"},
                                                                      {"grey", "intensity"},
                                                                      {"invert", "not"},
                                                                      {"=>", ">="},
                                                                      {"=<", "<="},
                                                                      {"<>", "!="},
                                                                      {"~=", "!="}};

/// Edits from one name to the other, where a swap of neighbours is one.
/// It is at most `bound`, at which the search stops.
std::size_t typingDistance(std::string_view from, std::string_view to, std::size_t bound) {
  const auto same = [&](std::size_t i, std::size_t j) { return from[i] == to[j]; };
  std::array<std::array<std::size_t, longestCompared + 1>, 3> rows{};
  for (std::size_t j = 0; j <= to.size(); ++j) rows[0][j] = j;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i - 1, j - 1) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1)) {
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
    }
    if (*std::min_element(row.begin(), row.begin() + to.size() + 1) >= bound) return bound;
  }
  return std::min(bound, rows[from.size() % 3][to.size()]);
}

/// One changed letter in three makes another word, as `sin` is beside `min`.
std::size_t slipsAllowed(std::string_view a, std::string_view b) {
  const std::size_t longer = std::max(a.size(), b.size());
  if (longer > 3) return longer > 6 ? 2 : 1;
  return longer == 3 && (a.size() != b.size() || std::ranges::is_permutation(a, b)) ? 1 : 0;
}

}  // namespace

std::string_view likelyMeant(std::string_view name, std::span<const std::string_view> candidates) {
  if (name.size() > longestCompared) return {};
  const std::string small = lowerCase(name);
  std::string_view nearest;
  std::size_t least = longestCompared;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > longestCompared) continue;
    const std::size_t bound = std::min(least, slipsAllowed(name, candidate) + 1);
    if (const std::size_t distance = typingDistance(small, lowerCase(candidate), bound); distance < bound) {
      least = distance;
      nearest = candidate;
    }
  }
  if (least == 0) return nearest;
  for (const auto& [foreign, own] : synonyms) {
    if (small == foreign && std::ranges::find(candidates, own) != candidates.end()) return own;
  }
  return nearest;
}

}  // namespace voxql::parser
