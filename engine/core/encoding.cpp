#include "core/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace voxql {
namespace {

/// Gives nothing if the bytes are not in that encoding.
std::optional<std::string> recoded(std::string_view bytes, const char* from, const char* to = "UTF-8") {
  std::string text(3 * bytes.size(), '\0');
  char* input = const_cast<char*>(bytes.data());
  char* output = text.data();
  std::size_t inputLeft = bytes.size();
  std::size_t outputLeft = text.size();
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  iconv(converter, &input, &inputLeft, &output, &outputLeft);
  iconv_close(converter);
  return inputLeft == 0 ? std::optional(text.substr(0, text.size() - outputLeft)) : std::nullopt;
}

bool isAscii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

/// The encoding, if its units are wider than a byte. Without a mark, the zero half of an ASCII character tells.
const char* wideEncoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0')) return "UTF-16LE";
  return bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0') ? "UTF-16BE" : nullptr;
}

}  // namespace

std::string readable(std::string_view bytes) {
  if (isAscii(bytes)) return std::string(bytes);
  // Latin-1 has the five bytes that Windows-1252 leaves out.
  for (const char* const encoding : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
    if (std::optional<std::string> text = recoded(bytes, encoding)) return std::move(*text);
  }
  return std::string(bytes);
}

std::optional<std::string> legacyBytes(std::string_view utf8) {
  return isAscii(utf8) ? std::nullopt : recoded(utf8, "UTF-8", "WINDOWS-1252");
}

std::optional<std::string> decodeText(std::string_view bytes) {
  const char* const wide = wideEncoding(bytes);
  const std::optional<std::string> narrowed = wide != nullptr ? recoded(bytes, wide) : std::nullopt;
  if (narrowed) bytes = *narrowed;
  if ((wide != nullptr && !narrowed) || bytes.find('\0') != std::string_view::npos) return std::nullopt;
  if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
  std::string text;
  for (std::size_t end = 0; (end = bytes.find_first_of("\r\n")) != std::string_view::npos;) {
    text.append(readable(bytes.substr(0, end))).push_back('\n');
    bytes.remove_prefix(end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  return text += readable(bytes);
}

}  // namespace voxql
