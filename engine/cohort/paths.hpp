#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// What an output folder holds. docs/cohorts.md describes it, and every later release must open it.
namespace voxql::cohort {

constexpr const char* tableFile = "results.csv";
constexpr const char* summaryFile = "summary.json";
constexpr const char* pageFile = "index.html";
constexpr const char* previewFolder = "index_files";
/// A case of this name shares it.
constexpr const char* tablesFolder = "tables";
constexpr const char* stateFolder = ".voxql";
constexpr const char* manifestFile = ".voxql/run.json";
constexpr const char* journalFile = ".voxql/cases.jsonl";

/// A different folder name for each of `names`: the name itself if that is safe and not yet taken, and else what is
/// safe of it with a hash of the whole.
std::vector<std::string> folderNames(const std::vector<std::string>& names);

/// Whether this names an entry of a folder that is no hidden one, and so cannot lead out of that folder.
bool isPlainName(const std::string& name);

/// Absolute, with no "." and no last slash. Links are resolved only where ".." needs it.
std::filesystem::path fullPath(const std::filesystem::path& path);

}  // namespace voxql::cohort
