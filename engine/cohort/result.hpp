#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "voxql/report.hpp"

namespace voxql::cohort {

struct Printed {
  std::string label;
  /// None in a row that failed.
  std::optional<Value> value;
};

struct InputFile {
  std::string name;
  /// Absolute.
  std::string path;
  /// Both are empty if the file could not be read. See Fingerprint.
  std::string sha256;
  std::string contentSha256;
};

struct SavedFile {
  /// Relative to OUT.
  std::string path;
  bool mask = false;
  std::string sha256;
  std::string contentSha256;
};

/// One case at one point.
struct Row {
  std::vector<Printed> prints;
  std::vector<SavedFile> saves;
  /// Empty if all went well.
  std::string error;
};

struct CaseResult {
  std::string name;
  std::string folder;
  /// A hash of all that the rows depend on.
  std::string key;
  std::vector<InputFile> inputs;
  /// One for each point.
  std::vector<Row> rows;
  std::vector<std::string> warnings;

  /// Why the first row that failed did; empty if none did.
  std::string firstError() const;
};

/// One line of JSON, which keeps every bit of a number and every byte of a name.
std::string serialize(const CaseResult& result);
/// Throws Error if `line` is not what serialize() gives.
CaseResult parseCaseResult(std::string_view line);

}  // namespace voxql::cohort
