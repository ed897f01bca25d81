#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "cohort/manifest.hpp"
#include "cohort/result.hpp"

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

  /// Writing makes the folder, and keeps other writers out. Throws Error.
  Journal(const std::filesystem::path& out, Access access);

  /// The latest record of the case with this folder.
  std::optional<CaseResult> find(const std::string& folder) const;
  /// Throws Error if there is none, or it has another number of rows.
  CaseResult at(const std::string& folder, std::size_t rows) const;
  void add(const CaseResult& result);
  /// Drops the lines that later ones have replaced. Nothing may be added or found afterwards.
  void compact();

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number = -1;
  };
  struct Place {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  void lock(const std::filesystem::path& out);
  void index();
  std::string line(Place place) const;
  [[noreturn]] void fail(const char* verb) const;

  std::filesystem::path path_;
  Descriptor lock_;
  Descriptor file_;
  mutable std::mutex mutex_;
  std::map<std::string, Place> places_;
  std::size_t lines_ = 0;
  /// Just past the last whole line.
  std::uint64_t end_ = 0;
};

}  // namespace voxql::cohort
