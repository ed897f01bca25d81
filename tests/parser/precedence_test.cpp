#include "parser/precedence.hpp"

#include <doctest/doctest.h>

#include "support/text.hpp"

using namespace voxql::parser;

namespace {

/// The reading that each warning shows.
std::string readings(const std::string& expression) {
  const std::string text = "let t = " + expression;
  const Syntax syntax = parse(text);
  std::string shown;
  for (const PrecedenceTrap& trap : findPrecedenceTraps(syntax, text)) {
    const std::string warning = describeTrap(trap, syntax, text);
    shown += (shown.empty() ? "" : " ; ") + warning.substr(warning.find("read as ") + 8);
  }
  return shown;
}

}  // namespace

TEST_CASE("a warning shows the parentheses that apply") {
  CHECK(readings("a & b | c") == "a & (b | c)");
  CHECK(readings("8 - 4 - 2") == "8 - (4 - 2)");
  CHECK(readings("8 .-. 4 .+. 2") == "8 .-. (4 .+. 2)");
  CHECK(readings("u / v * w") == "u / (v * w)");
  CHECK(readings("2 .* u +. 1") == "2 .* (u +. 1)");
  CHECK(readings("!a & b") == "!(a & b)");
  CHECK(readings("N I a | b") == "N I (a | b)");
  CHECK(readings("a & !b & c") == "a & !(b & c)");
  CHECK(readings("a \\ b \\ c") == "a \\ (b \\ c)");
  CHECK(readings("a \\ b & c") == "a \\ (b & c)");
  CHECK(readings("a T b & c") == "a T (b & c)");
  CHECK(readings("u ~[1, 8] v + w") == "u ~[1, 8] (v + w)");
  CHECK(readings("a | b & c | d") == "a | (b & (c | d))");
  CHECK(readings("(a | b) & // note\n   f(c,\n d) | e") == "(a | b) & (f(c, d) | e)");
  CHECK(readings("f(1 - 2 - 3, (!a | b))") == "1 - (2 - 3) ; !(a | b)");
}

TEST_CASE("there is no warning where both readings mean the same") {
  for (const char* expression :
       {"a & b & c",  "a | b | c", "a | b & c",   "1 + 2 * 3",   "a + b - c",     "a * b / c", "a - b * c",
        "a & !b",     "N I a",     "(a & b) | c", "a & (b | c)", "!(a & b)",      "(!a) & b",  "a & b \\ c",
        "a | b \\ c", "a & u > 5", "!u >. 5",     "u > v + 1",   "s .|. t .&. r", "a & b T c", "a - -1"}) {
    CHECK_MESSAGE(readings(expression).empty(), std::string(expression));
  }
}

TEST_CASE("a prefix minus gets a warning, but not before a product, and not as a number's sign") {
  CHECK(readings("-a + 3") == "-(a + 3)");
  CHECK(readings("- 2 + 3") == "- (2 + 3)");
  CHECK(readings("-a > 3") == "-(a > 3)");
  CHECK(readings("-a * b + 3") == "-(a * (b + 3))");
  CHECK(readings("k / -a * b") == "k / -(a * b)");
  CHECK(readings("S -a * b") == "S -(a * b)");
  for (const char* expression : {"-2 + 3", "-inf < a", "-a", "(-a) + 3", "-a * b", "-a /. 2", "k - -a * b", "u > -a"}) {
    CHECK_MESSAGE(readings(expression).empty(), std::string(expression));
  }
}

TEST_CASE("each part of a let, a loop, a list, a row and an index is a run of its own") {
  CHECK(readings("let k = 1 - 2 - 3 in for j in [!a & b] do {\"x\" -k[j * 2 + 1] + 3}") ==
        "1 - (2 - 3) ; !(a & b) ; -(k[j * 2 + 1] + 3) ; j * (2 + 1)");
  CHECK(readings("a * b + let k = 1 in k") == "a * (b + let k = 1 in k)");
  CHECK(readings("2 * let k = 1 in k + 1").empty());
  CHECK(readings("filter k in ks do k > 1 + 2").empty());
}

TEST_CASE("a long run gives one short warning, which shows the fault") {
  CHECK(readings(voxql::test::repeated("1 - ", 100'000) + "1").size() < 250);
  CHECK(readings(voxql::test::repeated("a | ", 1000) + "b & c | d") == "... b & (c | d)");
}
