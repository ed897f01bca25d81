#include "cohort/cases/folder.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "cohort/paths.hpp"
#include "core/text.hpp"

namespace voxql::cohort {
namespace {

namespace fs = std::filesystem;

struct ImageName {
  std::string stem;
  /// In lower case, without ".gz".
  std::string extension;
};

std::optional<ImageName> imageNameOf(fs::path name) {
  constexpr std::array extensions{".nii", ".nrrd", ".nhdr", ".mha", ".mhd", ".hdr", ".img", ".dcm", ".tif", ".tiff",
                                  ".png", ".jpg",  ".jpeg", ".bmp", ".pgm", ".ppm", ".pnm", ".ima", ".mgz", ".mgh"};
  const std::string last = lowerCase(name.extension().string());
  if (last == ".gz" || last == ".bz2") name = name.stem();
  const std::string extension = lowerCase(name.extension().string());
  if (std::ranges::count(extensions, extension) == 0) return std::nullopt;
  return ImageName{name.stem(), extension};
}

/// What systems and archivers leave beside users' files.
bool isLitter(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "lost+found" || name == "@eaDir";
}

/// Whether `folder` is an output folder, or holds only such folders, as one for shards does.
bool holdsResults(const fs::path& folder, const fs::path& out, int depth = 3) {
  std::error_code fault;
  if (fs::exists(folder / stateFolder, fault) || fs::equivalent(folder, out, fault)) return true;
  bool any = false;
  for (fs::directory_iterator entry(folder, fault); !fault && entry != fs::directory_iterator();
       entry.increment(fault)) {
    if (depth == 0 || !entry->is_directory(fault) || !holdsResults(entry->path(), out, depth - 1)) return false;
    any = true;
  }
  return any;
}

/// Whether an entry of an output folder is one that voxql made, and no case of the same name.
bool isPublished(const fs::path& entry) {
  if (entry.filename() != tablesFolder) return entry.filename() == previewFolder;
  std::error_code fault;
  const auto isTable = [](const fs::directory_entry& file) { return file.path().extension() == ".csv"; };
  const fs::directory_iterator files(entry, fault);
  return files != end(files) && std::all_of(files, end(files), isTable);
}

/// Named without the extension, unless two files differ only by it.
std::vector<Case> fileCases(const fs::path& folder, const std::map<std::string, ImageName>& files) {
  std::set<std::string> headers;
  for (const auto& [file, name] : files) {
    if (name.extension == ".hdr") headers.insert(name.stem);
  }
  std::vector<Case> cases;
  std::map<std::string, int> uses;
  for (const auto& [file, name] : files) {
    if (name.extension == ".img" && headers.contains(name.stem)) continue;
    cases.push_back({.name = name.stem, .settings = {{"FILE", folder / file}, {"INPUTDIR", folder}}});
    ++uses[name.stem];
  }
  for (Case& item : cases) {
    if (uses[item.name] > 1) item.name = fs::path(item.settings["FILE"]).filename();
  }
  return cases;
}

}  // namespace

std::vector<Case> folderCases(const fs::path& folder, const fs::path& out, const JobKeys& keys) {
  std::error_code fault;
  const bool isOutput = fs::exists(folder / stateFolder, fault);
  std::vector<Case> cases;
  std::map<std::string, ImageName> files;
  fs::directory_iterator entries(folder, fault);
  if (fault) throw Error("the folder of cases cannot be read: " + fault.message(), {folder.string()});
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (isLitter(name) || (isOutput && isPublished(entry.path()))) continue;
    const bool isFolder = entry.is_directory(fault);
    if (const std::optional<ImageName> image = imageNameOf(name); image && !isFolder) {
      files.emplace(name, *image);
    } else if (isFolder ? !holdsResults(entry.path(), out) : !entry.exists(fault)) {
      // A broken link is a case too, which fails, so that it does not go missing unseen.
      cases.push_back({.name = name, .settings = {{"FILE", entry.path()}, {"INPUTDIR", entry.path()}}});
    }
  }
  const bool wantsFile = std::ranges::any_of(keys.uses, [](const KeyUse& use) { return use.text.starts_with("FILE"); });
  if (!files.empty() && (cases.empty() || wantsFile)) cases = fileCases(folder, files);
  if (cases.empty()) throw Error("no cases: the folder has no subfolder and no image file", {folder});
  std::ranges::stable_sort(cases, {}, &Case::name);
  return cases;
}

}  // namespace voxql::cohort
