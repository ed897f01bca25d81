#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace voxql::test {

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string whole;
  for (std::size_t index = 0; index < count; ++index) whole += text;
  return whole;
}

inline void checkHolds(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "\"", part, "\" is not in:\n", text);
}

}  // namespace voxql::test
