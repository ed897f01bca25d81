#pragma once

#include <algorithm>

#include "core/text.hpp"
#include "io/fault.hpp"

namespace voxql::io {

inline std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Short and printable, for a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 64;
  std::string shown(text.substr(0, longest));
  const auto unprintable = [](char letter) { return letter < ' ' || letter > '~'; };
  std::ranges::replace_if(shown, unprintable, '?');
  return text.size() > longest ? shown + "..." : shown;
}

template <typename T>
T requireNumber(std::string_view word, std::string_view role) {
  const auto value = parsed<T>(word);
  if (!value) refuse("\"{}\" is not a valid number for {}", excerpt(word), role);
  return *value;
}

}  // namespace voxql::io
