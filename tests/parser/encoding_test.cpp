#include "core/encoding.hpp"

#include <doctest/doctest.h>

using voxql::decodeText;

namespace {

template <typename Unit>
std::string unitBytes(std::basic_string_view<Unit> text, bool bigEndian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t index = 0; index < sizeof(Unit); ++index) {
      bytes += static_cast<char>(unit >> 8 * (bigEndian ? sizeof(Unit) - 1 - index : index));
    }
  }
  return bytes;
}

}  // namespace

TEST_CASE("line ends and byte-order marks leave no trace") {
  CHECK(decodeText("a\r\nb\rc\n\r\n") == "a\nb\nc\n\n");
  CHECK(decodeText("\xEF\xBB\xBFlet") == "let");
  CHECK(decodeText("") == "");
}

TEST_CASE("UTF-16 is read in either order, with or without a mark, and UTF-32 with one") {
  for (const bool bigEndian : {false, true}) {
    CHECK(decodeText(unitBytes<char16_t>(u"\uFEFF// é脳😀\r\n", bigEndian)) == "// é脳😀\n");
    CHECK(decodeText(unitBytes<char16_t>(u"// é脳😀\r\n", bigEndian)) == "// é脳😀\n");
    CHECK(decodeText(unitBytes<char32_t>(U"\uFEFF// é脳😀\r\n", bigEndian)) == "// é脳😀\n");
  }
}

TEST_CASE("a line that is not UTF-8 is Windows-1252, and the others stay as they are") {
  CHECK(decodeText("// caf\xE9 \x93\n\"größe\"\n// \x81") == "// café “\n\"größe\"\n// \u0081");
  CHECK(voxql::legacyBytes("café") == "caf\xE9");
}

TEST_CASE("a name is made readable, and nothing in it is taken for a mark or a line end") {
  CHECK(voxql::readable("\xFF\xFE\x80\r") == "ÿþ€\r");
  CHECK(voxql::readable("\uFEFFé\r\n") == "\uFEFFé\r\n");
}

TEST_CASE("bytes that are not text are refused") {
  CHECK(!decodeText(std::string("\x1F\x8B\x08\0\0\0", 6)));
  CHECK(!decodeText(unitBytes<char16_t>(u"\uFEFFcut", false).substr(0, 7)));
}
