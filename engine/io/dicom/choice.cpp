#include "io/dicom/choice.hpp"

#include "core/text.hpp"

namespace voxql::io {

ChosenPath::ChosenPath(const std::filesystem::path& path) : stored(path) {
  const std::string& text = path.native();
  std::error_code unreachable;
  if (text.find('#') == std::string::npos || exists(symlink_status(path, unreachable))) return;
  // Both a folder's name and a series' may have a "#" of their own.
  for (std::size_t at = text.rfind('#'); at != std::string::npos && at > 0; at = text.rfind('#', at - 1)) {
    if (std::filesystem::exists(text.substr(0, text.find('/', at)), unreachable)) return;
    if (!std::filesystem::exists(text.substr(0, at), unreachable)) continue;
    stored = text.substr(0, at);
    choice = trimmed(std::string_view(text).substr(at + 1));
    return;
  }
}

}  // namespace voxql::io
