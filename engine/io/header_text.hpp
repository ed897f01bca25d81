#pragma once

#include <algorithm>
#include <map>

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

/// The values of a text header, by name.
struct HeaderFields : std::map<std::string, std::string_view, std::less<>> {
  std::string_view operator()(std::string_view name) const { return contains(name) ? find(name)->second : ""; }

  /// The `index`th number of a field, or `otherwise` if there is no such field.
  template <typename T>
  T number(std::string_view name, T otherwise, std::size_t index = 0) const {
    std::string_view words = (*this)(name);
    for (; index > 0; --index) takeWord(words);
    return contains(name) ? requireNumber<T>(takeWord(words), name) : otherwise;
  }

  void require(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if ((*this)(name).empty()) refuse("its header is truncated or damaged: it has no \"{}\" field", name);
    }
  }
};

}  // namespace voxql::io
