#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cohort/case_run.hpp"
#include "cohort/sweep.hpp"

namespace voxql::cohort {

/// The cases whose place in the cohort, from 0, leaves `index` when divided by `count`.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct SourceFile {
  std::string path;
  std::string sha256;
};

/// What an output folder was made from.
struct Manifest {
  /// The release of voxql.
  std::string version;
  SourceFile specification;
  std::vector<SourceFile> imports;
  TextMap settings;
  TextMap lets;
  std::vector<double> spacing;
  std::vector<Sweep> sweeps;
  /// The label of `--best`, or empty.
  std::string best;

  Shard shard;
  /// Of the names and cells of all shards' cases.
  std::string cohortSha256;
  /// The folders of this shard's cases, in order.
  std::vector<std::string> cases;

  /// Whether each of those has its record. The fields below are filled only then.
  bool complete = false;
  std::vector<DeviceInfo> devices;
  std::size_t resumed = 0;
  Effort effort;
  double totalMs = 0;
};

class LaterFormat : public Error {
 public:
  LaterFormat(int found, int known);
};

std::string serialize(const Manifest& manifest);
/// Throws LaterFormat, or Error if `text` is damaged.
Manifest parseManifest(std::string_view text);

}  // namespace voxql::cohort
