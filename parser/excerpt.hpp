#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace voxql::parser {

struct Character {
  char32_t code;
  std::uint32_t bytes;
};

/// `text` is not empty. A byte that starts no UTF-8 character reads as U+FFFD.
Character firstCharacter(std::string_view text);

/// Where the character that holds the byte at `offset` starts.
std::size_t startOfCharacter(std::string_view text, std::size_t offset);

/// Both count from 1, the column in characters.
struct TextPosition {
  int line;
  int column;
};

TextPosition positionOf(std::string_view text, std::size_t offset);

/// For many positions in one text: each is counted from a nearby mark, not from the start.
class PositionIndex {
 public:
  explicit PositionIndex(std::string_view text);
  /// `text` is the one that was indexed.
  TextPosition positionOf(std::string_view text, std::size_t offset) const;

 private:
  static constexpr std::size_t stride = 256;
  std::vector<TextPosition> marks_{{1, 1}};
};

/// The line that holds `offset`, cut to a readable length, and below it a caret.
std::string excerpt(std::string_view text, std::size_t offset);

/// At most about `bytes` of `text`, cut between characters and marked where it was cut.
std::string shortened(std::string_view text, std::size_t bytes);

/// A name or a token as a message shows it.
std::string inQuotes(std::string_view text);

}  // namespace voxql::parser
