#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/invocation.hpp"
#include "core/atomic_file.hpp"
#include "language/source_files.hpp"

namespace voxql::cli {
namespace {

namespace fs = std::filesystem;

struct UsedFile {
  fs::path path;
  /// Completes "it is ...".
  std::string role;
};

/// An earlier report or page is text. This catches images that no specification names: the slices in a DICOM
/// folder, the voxels beside a header, and every input of a specification that does not compile.
bool holdsImageData(const fs::path& path) {
  std::error_code fault;
  if (!fs::is_regular_file(path, fault)) return false;
  const std::string start = readFile(path, 4096).value_or("");
  constexpr std::array textHeaders{"NRRD", "ObjectType", "NDims"};
  const bool isPnm = start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '7' && start[2] <= ' ';
  return isPnm || start.find('\0') != std::string_view::npos ||
         std::ranges::any_of(textHeaders, [&](const char* header) { return start.starts_with(header); });
}

std::vector<UsedFile> usedFiles(const Invocation& invocation, const Outline& outline) {
  std::vector<UsedFile> files;
  if (!invocation.file.empty()) files.push_back({invocation.file, "the specification"});
  for (const fs::path& path : outline.imports) files.push_back({path, "imported by the specification"});
  for (const Outline::Load& load : outline.loads) files.push_back({load.path, "an input of the specification"});
  for (const Outline::Output& save : outline.saves) files.push_back({save.name, "saved by the specification"});
  return files;
}

/// Why `path` must not be replaced; empty if it may be.
std::string objectionTo(const fs::path& path, const std::vector<UsedFile>& files) {
  std::error_code fault;
  // A device or a pipe is written to, not replaced.
  if (fs::is_other(path, fault)) return {};
  for (const UsedFile& file : files) {
    // The second test is for files that do not exist yet.
    const bool isSame = fs::equivalent(path, file.path, fault) || pathIdentity(path) == pathIdentity(file.path);
    if (isSame) return "it is " + file.role;
  }
  if (path.extension() == ".imgql") return "it has the name of a specification";
  return holdsImageData(path) ? "it holds an image or other binary data" : "";
}

}  // namespace

void guardOutputs(Invocation& invocation, const Outline& outline) {
  Outputs& outputs = invocation.outputs;
  std::vector<UsedFile> files = usedFiles(invocation, outline);
  std::string refusal;
  for (const auto& [kind, path] :
       {std::pair("report", &outputs.report), {"trace", &outputs.trace}, {"page", &outputs.page}}) {
    if (path->empty() || (path == &outputs.report && *path == "-")) continue;
    const std::string objection = objectionTo(*path, files);
    if (objection.empty()) {
      files.push_back({*path, fmt::format("also the {}", kind)});
    } else {
      refusal = fmt::format("the {} would replace {}, and {}", kind, *path, objection);
      path->clear();
    }
  }
  if (!refusal.empty()) throw Error(refusal);
}

}  // namespace voxql::cli
