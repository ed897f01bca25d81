#include "cohort/paths.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cohort/store/fingerprint.hpp"
#include "core/text.hpp"

namespace voxql::cohort {
namespace {

constexpr std::size_t longestFolderName = 240;

bool isUnsafeInName(unsigned char byte) { return byte < ' ' || byte == 0x7F || byte == '/' || byte == '\\'; }

std::string safeStem(const std::string& name) {
  std::size_t length = std::min<std::size_t>(name.size(), 100);
  while (length > 0 && length < name.size() && (name[length] & 0xC0) == 0x80) --length;
  std::string stem = name.substr(0, length);
  std::ranges::replace_if(stem, isUnsafeInName, '_');
  for (std::size_t i = 0; i < stem.size() && stem[i] == '.'; ++i) stem[i] = '_';
  return stem;
}

}  // namespace

bool isPlainName(const std::string& name) {
  return !name.empty() && name.size() <= longestFolderName && name.front() != '.' &&
         std::ranges::none_of(name, isUnsafeInName);
}

std::vector<std::string> folderNames(const std::vector<std::string>& names) {
  const std::set<std::string> reserved{tableFile, summaryFile, pageFile, previewFolder};
  std::vector<std::string> folders(names.size());
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool safe = isPlainName(names[i]) && !reserved.contains(lowerCase(names[i]));
    if (safe && taken.insert(names[i]).second) folders[i] = names[i];
  }
  std::map<std::string, std::size_t> attempts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    while (folders[i].empty()) {
      const std::string hash = Sha256().addField(names[i]).add(std::to_string(attempts[names[i]]++)).hex();
      const std::string folder = safeStem(names[i]) + "~" + hash.substr(0, 8);
      if (taken.insert(folder).second) folders[i] = folder;
    }
  }
  return folders;
}

std::filesystem::path fullPath(const std::filesystem::path& path) {
  std::filesystem::path full = std::filesystem::absolute(path.empty() ? "." : path);
  const bool climbs = std::find(full.begin(), full.end(), "..") != full.end();
  full = climbs ? std::filesystem::weakly_canonical(full) : full.lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

}  // namespace voxql::cohort
