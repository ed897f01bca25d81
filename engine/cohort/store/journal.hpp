#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// The manifest of an output folder. Throws Error, with a cause that does not name the folder.
Manifest readManifest(const std::filesystem::path& out);
void writeManifest(const std::filesystem::path& out, const Manifest& manifest);

/// The records of the finished cases of an output folder, a line each. Lines are only ever appended, so a kill can
/// harm only the last, which is then passed over. Memory holds where each record is, not the record.
/// Any thread may call find() and add().
class Journal {
 public:
  enum class Access { read, write };

  /// Writing makes the folder, keeps other writers out, and refuses a later format. Throws Error.
  Journal(const std::filesystem::path& out, Access access);

  /// For a writer, those of the run that the folder held.
  const std::vector<DeviceInfo>& earlierDevices() const { return earlierDevices_; }
  /// The latest record of the case with this folder.
  std::optional<CaseResult> find(const std::string& folder) const;
  /// Throws Error if there is none that fits the manifest's sweeps and kept columns.
  CaseResult at(const std::string& folder, const Manifest& manifest) const;
  void add(const CaseResult& result);
  /// Drops the lines that later ones have replaced. Nothing may be added or found afterwards.
  void compact();

 private:
  void takeOver(const std::filesystem::path& out);
  std::string lineAt(std::streamoff offset) const;
  [[noreturn]] void fail(const char* verb) const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  std::vector<DeviceInfo> earlierDevices_;
  mutable std::mutex mutex_;
  mutable std::fstream file_;
  std::map<std::string, std::streamoff> offsets_;
  std::size_t lines_ = 0;
  /// Just past the last whole line.
  std::streamoff end_ = 0;
};

}  // namespace voxql::cohort
