#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace voxql {
namespace {

std::string withLettersMoved(std::string_view text, char from, char to) {
  std::string moved(text);
  for (char& letter : moved) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return moved;
}

}  // namespace

std::string lowerCase(std::string_view text) { return withLettersMoved(text, 'A', 'a'); }
std::string upperCase(std::string_view text) { return withLettersMoved(text, 'a', 'A'); }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(whiteSpace), text.size()));
  return text.substr(0, text.find_last_not_of(whiteSpace) + 1);
}

std::string replaced(std::string_view text, char letter, std::string_view by) {
  std::string changed;
  for (std::size_t at = 0; (at = text.find(letter)) != std::string_view::npos; text.remove_prefix(at + 1)) {
    changed.append(text.substr(0, at)).append(by);
  }
  return changed.append(text);
}

std::string byteText(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units[unit]);
}

std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view takeWord(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> wordsOf(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (auto word = takeWord(text, separators); !word.empty(); word = takeWord(text, separators)) words.push_back(word);
  return words;
}

}  // namespace voxql
