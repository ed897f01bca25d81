#include "cohort/text.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "voxql/error.hpp"

namespace voxql::cohort {
namespace {

std::string withLettersMoved(std::string_view text, char from, char to) {
  std::string moved(text);
  for (char& letter : moved) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return moved;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::array<std::string_view, 7> blanks{" ", "\t", "\n", "\r", "\u00A0", "\u200B", "\uFEFF"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string upperCase(std::string_view text) { return withLettersMoved(text, 'a', 'A'); }
std::string lowerCase(std::string_view text) { return withLettersMoved(text, 'A', 'a'); }

std::filesystem::path fullPath(const std::filesystem::path& path) {
  std::filesystem::path full = std::filesystem::absolute(path.empty() ? "." : path);
  const bool climbs = std::find(full.begin(), full.end(), "..") != full.end();
  full = climbs ? std::filesystem::weakly_canonical(full) : full.lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

std::string currentFault() {
  try {
    throw;
  } catch (const Error& error) {
    Location place = error.location();
    if (place.line > 0) place.file = std::filesystem::path(place.file).filename();
    std::string line = Error(error.cause(), place).what();
    std::ranges::replace(line, '\n', ' ');
    return line;
  } catch (const std::bad_alloc&) {
    return "out of memory on the host";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace voxql::cohort
