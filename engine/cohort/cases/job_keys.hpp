#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cohort/job.hpp"

namespace voxql::cohort {

/// A place where a job asks for a column: a $KEY in a string or a `--let`, or a `--keep`.
struct KeyUse {
  /// In "$ID_t1.nii" the key may be any start of "ID_t1.nii".
  std::string text;
  /// Whether the key is all of `text`, as in "${ID}".
  bool whole = false;
  /// The length of the key that fits it without any column, such as INPUTDIR; 0 if none does.
  std::size_t given = 0;
  bool kept = false;

  /// Whether a column with this title, in any letter case, can give it its value.
  bool fits(std::string_view title) const;
  /// The same, and the title does not end amid a word.
  bool fitsAsWord(std::string_view title) const;
  auto operator<=>(const KeyUse&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// What a job could take from a table.
struct JobKeys {
  explicit JobKeys(const Job& job);

  /// NAME first, then the kept columns in their order.
  std::vector<KeyUse> uses;
  /// The names of the lets without parameters, by their capitals.
  TextMap lets;
  /// False if a text has a syntax error, so that its keys are not known.
  bool complete = true;
};

}  // namespace voxql::cohort
