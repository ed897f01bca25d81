#include "parser/excerpt.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace voxql::parser {
namespace {

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::size_t startOfLine(std::string_view text, std::size_t offset) { return text.substr(0, offset).rfind('\n') + 1; }

TextPosition movedPast(TextPosition start, std::string_view text) {
  const auto lines = static_cast<int>(std::ranges::count(text, '\n'));
  const std::string_view last = text.substr(startOfLine(text, text.size()));
  const auto characters = static_cast<int>(last.size() - std::ranges::count_if(last, continuesCharacter));
  return {start.line + lines, (lines > 0 ? 1 : start.column) + characters};
}

/// Appends `text` with nothing in it that would move a terminal's cursor, and returns its width.
std::size_t appendVisible(std::string& line, std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, bytes] = firstCharacter(text);
    const bool unprintable = code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0xFFFD;
    line += code == '\t' ? " " : unprintable ? "?" : text.substr(0, bytes);
    width += unprintable ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
    text.remove_prefix(bytes);
  }
  return width;
}

}  // namespace

Character firstCharacter(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  return bytes > 0 ? Character{static_cast<char32_t>(code), static_cast<std::uint32_t>(bytes)} : Character{0xFFFD, 1};
}

std::size_t startOfCharacter(std::string_view text, std::size_t offset) {
  while (offset > 0 && continuesCharacter(text[offset])) --offset;
  return offset;
}

TextPosition positionOf(std::string_view text, std::size_t offset) { return movedPast({1, 1}, text.substr(0, offset)); }

PositionIndex::PositionIndex(std::string_view text) {
  for (; text.size() >= stride; text.remove_prefix(stride)) {
    marks_.push_back(movedPast(marks_.back(), text.substr(0, stride)));
  }
}

TextPosition PositionIndex::positionOf(std::string_view text, std::size_t offset) const {
  const std::string_view before = text.substr(0, offset);
  const std::size_t mark = before.size() / stride;
  return movedPast(marks_[mark], before.substr(mark * stride));
}

std::string excerpt(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 100;
  offset = std::min(offset, text.size());
  const std::size_t lineStart = startOfLine(text, offset);
  std::size_t begin = offset - std::min(offset - lineStart, reach);
  while (begin < offset && continuesCharacter(text[begin])) ++begin;

  std::string line = begin > lineStart ? "  ..." : "  ";
  const std::size_t margin = line.size();
  const std::size_t caret = margin + appendVisible(line, text.substr(begin, offset - begin));
  appendVisible(line, shortened(text.substr(offset, text.find('\n', offset) - offset), reach));
  return line + '\n' + std::string(caret, ' ') + '^';
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return std::string(text.substr(0, startOfCharacter(text, bytes))) + "...";
}

std::string inQuotes(std::string_view text) { return "'" + shortened(text, 60) + "'"; }

}  // namespace voxql::parser
