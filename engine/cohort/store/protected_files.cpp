#include "cohort/store/protected_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "cohort/paths.hpp"
#include "io/read_image.hpp"

namespace voxql::cohort {

void ProtectedFiles::add(const std::filesystem::path& path, const std::string& role) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return;
  const std::scoped_lock guard(mutex_);
  // The message for a file that cases share does not depend on the order of the threads.
  std::string& known = roles_[{file.st_dev, file.st_ino}];
  if (known.empty() || role < known) known = role;
}

void ProtectedFiles::addInput(const CaseInput& input, const std::string& caseName) {
  const std::string role = fmt::format("the input `{}` of the case {}", input.name, caseName);
  add(input.path, role);
  for (const std::filesystem::path& file : io::outlineOfLoad(input.path).files) add(file, role);
}

void ProtectedFiles::requireHarmless(const std::filesystem::path& output) const {
  struct stat file {};
  if (::stat(output.c_str(), &file) != 0) return;
  const auto found = roles_.find({file.st_dev, file.st_ino});
  if (found == roles_.end()) return;
  throw Error(fmt::format("writing {} would replace {}; choose another name or --out", output.filename().string(),
                          found->second));
}

void ProtectedFiles::requireHarmlessResults(const std::filesystem::path& out) const {
  for (const char* name : {tableFile, summaryFile, pageFile, manifestFile, journalFile}) {
    requireHarmless(fullPath(out) / name);
  }
}

bool isNewFolder(const std::filesystem::path& folder) {
  std::error_code fault;
  return !exists(fullPath(folder), fault) || std::filesystem::is_empty(fullPath(folder), fault);
}

}  // namespace voxql::cohort
