#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Nothing here depends on the locale.
namespace voxql {

constexpr std::string_view whiteSpace = " \t\r\n\v\f";

/// These change ASCII letters only.
std::string lowerCase(std::string_view text);
std::string upperCase(std::string_view text);

std::string_view trimmed(std::string_view text);
/// With `by` in the place of each `letter`.
std::string replaced(std::string_view text, char letter, std::string_view by);
/// "512 B", "1.1 MiB".
std::string byteText(std::uint64_t bytes);

/// Removes a line from `text` and returns it without its ending.
std::string_view takeLine(std::string_view& text);
/// Removes a word from `text`, and the separators before it. Empty at the end.
std::string_view takeWord(std::string_view& text, std::string_view separators = whiteSpace);
std::vector<std::string_view> wordsOf(std::string_view text, std::string_view separators = whiteSpace);

/// The number that all of `word` spells.
template <typename T>
std::optional<T> parsed(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
  return fault == std::errc{} && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

}  // namespace voxql
