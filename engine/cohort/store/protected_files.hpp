#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// Files that no output may replace, under whatever name. Any thread may add one.
class ProtectedFiles {
 public:
  /// `role` completes "... would replace".
  void add(const std::filesystem::path& path, const std::string& role);
  /// With its data files, or its slices.
  void addInput(const CaseInput& input, const std::string& caseName);

  /// These throw Error.
  void requireHarmless(const std::filesystem::path& output) const;
  void requireHarmlessResults(const std::filesystem::path& out) const;

 private:
  std::mutex mutex_;
  /// By device and inode.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> roles_;
};

/// Whether it is missing or empty, so that writing there replaces nothing.
bool isNewFolder(const std::filesystem::path& folder);

}  // namespace voxql::cohort
