#include "parser/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace voxql::parser {
namespace {

class Converter {
 public:
  Converter(const char* from, const char* to) : handle_(iconv_open(to, from)) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (isOpen()) iconv_close(handle_);
  }

  /// Gives nothing if the bytes are not in the encoding.
  std::optional<std::string> operator()(std::string_view bytes) const {
    if (!isOpen()) return std::nullopt;
    std::string converted(3 * bytes.size(), '\0');
    char* input = const_cast<char*>(bytes.data());
    char* output = converted.data();
    std::size_t inputLeft = bytes.size();
    std::size_t outputLeft = converted.size();
    iconv(handle_, &input, &inputLeft, &output, &outputLeft);
    if (inputLeft > 0) return std::nullopt;
    converted.resize(converted.size() - outputLeft);
    return converted;
  }

 private:
  bool isOpen() const { return reinterpret_cast<std::intptr_t>(handle_) != -1; }

  iconv_t handle_;
};

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// The encoding, if its units are wider than a byte. Without a mark, the zero half of an ASCII character tells.
const char* wideEncoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0')) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) return "UTF-16BE";
  return nullptr;
}

std::string withUnixLineEnds(std::string_view text) {
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t end = text.find('\r'); end != std::string_view::npos; end = text.find('\r')) {
    lines.append(text.substr(0, end)).push_back('\n');
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  return lines.append(text);
}

// Line by line, since an old editor's comment may have been pasted into a UTF-8 file.
std::string withLegacyLinesConverted(std::string_view text) {
  const Converter utf8("UTF-8", "UTF-8");
  if (utf8(text)) return std::string(text);
  const Converter windows("WINDOWS-1252", "UTF-8");
  const Converter latin1("ISO-8859-1", "UTF-8");
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    std::optional<std::string> converted = isAscii(line) ? std::string(line) : utf8(line);
    if (!converted) converted = windows(line);
    if (!converted) converted = latin1(line);
    lines += converted ? *converted : line;
    text.remove_prefix(line.size());
  }
  return lines;
}

}  // namespace

std::optional<std::string> decodeSource(std::string_view bytes) {
  std::optional<std::string> narrowed;
  if (const char* const encoding = wideEncoding(bytes)) {
    narrowed = Converter(encoding, "UTF-8")(bytes);
    if (!narrowed) return std::nullopt;
    bytes = *narrowed;
  }
  if (bytes.find('\0') != std::string_view::npos) return std::nullopt;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text = withUnixLineEnds(bytes);
  if (!isAscii(text)) text = withLegacyLinesConverted(text);
  return text;
}

std::optional<std::string> legacyBytes(std::string_view utf8) {
  return isAscii(utf8) ? std::nullopt : Converter("UTF-8", "WINDOWS-1252")(utf8);
}

}  // namespace voxql::parser
