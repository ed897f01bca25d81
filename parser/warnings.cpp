#include "parser/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parser/excerpt.hpp"
#include "parser/precedence.hpp"
#include "parser/tokens.hpp"

namespace voxql::parser {
namespace {

/// The digits after a symbol's last dot, if a reader would take that dot for their decimal point. `.0` is 0 either way.
std::string_view seemingFraction(const Expression& call, std::string_view text) {
  const std::string_view symbol = call.token.in(text);
  const std::string_view rest = text.substr(call.token.end);
  if (call.kind != Construct::infix || !symbol.ends_with('.') || !isDigit(rest[0])) return {};
  const std::string_view digits = rest.substr(0, numberLength(rest));
  return digits.find_first_of(".xX") == std::string_view::npos && numberValue(digits) != 0 ? digits : "";
}

}  // namespace

std::vector<SyntaxWarning> findWarnings(const Syntax& syntax, std::string_view text) {
  constexpr std::size_t most = 100;
  const std::vector<PrecedenceTrap> traps = findPrecedenceTraps(syntax, text);
  std::vector<Span> dotted;
  for (const Expression& call : syntax.expressions) {
    if (!seemingFraction(call, text).empty()) dotted.push_back(call.token);
  }
  std::ranges::sort(dotted, {}, &Span::begin);

  std::vector<SyntaxWarning> warnings;
  for (const PrecedenceTrap& trap : std::span(traps).first(std::min(traps.size(), most))) {
    warnings.push_back({syntax.expressions[trap.culprit].token.begin, describeTrap(trap, syntax, text)});
  }
  for (const Span symbol : std::span(dotted).first(std::min(dotted.size(), most))) {
    const std::string_view rest = text.substr(symbol.end);
    warnings.push_back(
        {symbol.begin,
         fmt::format("the dot belongs to the operator '{0}', so this number is {1}, not 0.{1}; write '{0} {1}' or "
                     "'{0} 0.{1}'",
                     shortened(symbol.in(text), 20), shortened(rest.substr(0, numberLength(rest)), 20))});
  }
  std::ranges::stable_sort(warnings, {}, &SyntaxWarning::offset);
  if (const std::size_t found = traps.size() + dotted.size(); found > most) {
    warnings.resize(most);
    warnings.back().cause += fmt::format("; {} more follow", found - most);
  }
  return warnings;
}

}  // namespace voxql::parser
