#include "parser/warnings.hpp"

#include <doctest/doctest.h>

#include "support/text.hpp"

using namespace voxql::parser;

namespace {

std::vector<SyntaxWarning> warningsOn(const std::string& expression) {
  const std::string text = "let t = " + expression;
  return findWarnings(parse(text), text);
}

}  // namespace

TEST_CASE("a symbol's dot before digits gets a warning, unless there is only one reading") {
  for (const std::string symbol : {">.", "<.", ">=.", "<=.", "=.", "*.", "+.", "-.", "/.", ".+.", "<+>."}) {
    for (const char* number : {"5", "05", "500", "5e-2"}) {
      CHECK_MESSAGE(warningsOn("u" + symbol + number).size() == 1, symbol, number);
    }
    for (const char* number : {" 5", "0", "0.5", "2.5", "0x10", "(5)", "k"}) {
      CHECK_MESSAGE(warningsOn("u" + symbol + number).empty(), symbol, number);
    }
  }
}

TEST_CASE("warnings of both kinds are in source order, and share one limit") {
  const std::vector<SyntaxWarning> warnings = warningsOn("f(" + voxql::test::repeated("u >.5, 8 - 4 - 2, ", 70) + "1)");
  REQUIRE(warnings.size() == 100);
  for (std::size_t index = 0; index < warnings.size(); ++index) {
    CHECK(warnings[index].cause.starts_with(index % 2 == 0 ? "the dot" : "ImgQL has no"));
  }
  CHECK(warnings.back().cause.ends_with("; 40 more follow"));
}
