#pragma once

#include <filesystem>
#include <vector>

#include "cohort/sweep.hpp"
#include "voxql/specification.hpp"

namespace voxql::cohort {

/// What is to be done with every case.
struct Job {
  Specification specification;
  /// As `--set`, `--let` and `--spacing`. A case's own settings and the sweeps are laid over them.
  TextMap settings;
  TextMap lets;
  std::vector<double> spacing;
  std::vector<Sweep> sweeps;
  /// OUT. If it is empty, saves are computed but not written.
  std::filesystem::path out;
  bool optimize = true;
};

}  // namespace voxql::cohort
