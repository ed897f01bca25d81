#include "parser/precedence.hpp"

#include <algorithm>
#include <optional>

#include "parser/excerpt.hpp"

namespace voxql::parser {
namespace {

/// How tightly a reader expects an infix symbol to bind. Spatial and user-defined symbols stand where temporal
/// logics put "until": above the connectives, and below the comparisons that make their operands.
enum class Level : std::uint8_t { disjunction, conjunction, spatial, comparison, sum, product, similarity };

std::string_view withoutDots(std::string_view symbol) {
  if (symbol.starts_with('.')) symbol.remove_prefix(1);
  if (symbol.ends_with('.')) symbol.remove_suffix(1);
  return symbol;
}

Level usualLevel(std::string_view sign) {
  if (sign == "|") return Level::disjunction;
  if (sign == "&" || sign == "\\") return Level::conjunction;
  if (sign == "+" || sign == "-") return Level::sum;
  if (sign == "*" || sign == "/") return Level::product;
  if (sign == "~") return Level::similarity;
  const bool compares =
      sign == "<" || sign == "<=" || sign == ">" || sign == ">=" || sign == "=" || sign == "==" || sign == "!=";
  return compares ? Level::comparison : Level::spatial;
}

bool isOperatorCall(const Expression& expression) {
  return expression.kind == Construct::prefix || expression.kind == Construct::infix;
}

ExpressionId rightSide(const Syntax& syntax, const Expression& call) {
  return syntax.argumentsOf(call)[call.kind == Construct::infix ? 1 : 0];
}

/// The call that carries on the run after this one.
std::optional<ExpressionId> nextInRun(const Syntax& syntax, ExpressionId call) {
  const ExpressionId right = rightSide(syntax, syntax.expressions[call]);
  const Expression& expression = syntax.expressions[right];
  return isOperatorCall(expression) && !expression.parenthesized ? std::optional(right) : std::nullopt;
}

/// Whether a reader would apply `outer` before the infix call `inner` that it takes, and get another value.
bool misleads(const Expression& outer, const Expression& inner, std::string_view text) {
  const std::string_view sign = withoutDots(outer.token.in(text));
  const Level innerLevel = usualLevel(withoutDots(inner.token.in(text)));
  if (outer.kind == Construct::prefix) {
    if (outer.token.in(text) == "-") return innerLevel != Level::product;
    // These take no numbers, so `!u > 5` has only one reading.
    const bool takesTruth = sign == "!" || sign == "N" || sign == "I" || sign == "B+";
    return !takesTruth || innerLevel < Level::comparison;
  }
  const bool regroupsFreely = sign == "|" || sign == "&" || sign == "+" || sign == "*";
  return innerLevel == usualLevel(sign) ? !regroupsFreely : innerLevel < usualLevel(sign);
}

/// A short stretch of source on one line, without its comments.
std::string onOneLine(std::string_view source) {
  constexpr std::size_t most = 48;
  std::string line;
  bool inString = false;
  for (std::size_t at = 0; at < source.size() && line.size() <= most; ++at) {
    if (!inString && source.substr(at).starts_with("//")) at = std::min(source.find('\n', at), source.size() - 1);
    if (source[at] == '"') inString = !inString;
    if (static_cast<unsigned char>(source[at]) > ' ') {
      line += source[at];
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return shortened(line, most);
}

}  // namespace

std::vector<PrecedenceTrap> findPrecedenceTraps(const Syntax& syntax, std::string_view text) {
  std::vector<PrecedenceTrap> traps;
  std::vector<bool> visited(syntax.expressions.size());
  for (auto run = static_cast<ExpressionId>(visited.size()); run-- > 0;) {
    if (visited[run] || !isOperatorCall(syntax.expressions[run])) continue;
    std::optional<ExpressionId> culprit;
    // If no infix call misleads beside the one before it, or a prefix between them, the run reads as expected.
    std::vector<ExpressionId> before{run};
    while (const auto next = nextInRun(syntax, before.back())) {
      visited[*next] = true;
      const Expression& inner = syntax.expressions[*next];
      for (; inner.kind == Construct::infix && !before.empty(); before.pop_back()) {
        if (!culprit && misleads(syntax.expressions[before.back()], inner, text)) culprit = before.back();
      }
      before.push_back(*next);
    }
    if (culprit) traps.push_back({run, *culprit});
  }
  std::ranges::sort(traps, {},
                    [&](const PrecedenceTrap& trap) { return syntax.expressions[trap.culprit].token.begin; });
  return traps;
}

std::string describeTrap(const PrecedenceTrap& trap, const Syntax& syntax, std::string_view text) {
  constexpr std::size_t most = 160;
  const auto startOf = [&](const Expression& call) {
    return call.kind == Construct::infix ? syntax.expressions[syntax.argumentsOf(call)[0]].extent.begin
                                         : call.token.begin;
  };
  const bool farIn = startOf(syntax.expressions[trap.culprit]) - startOf(syntax.expressions[trap.run]) > most / 2;
  std::string reading = farIn ? "... " : "";
  std::size_t depth = 0;
  for (ExpressionId id = farIn ? trap.culprit : trap.run;;) {
    const Expression& call = syntax.expressions[id];
    const Expression& right = syntax.expressions[rightSide(syntax, call)];
    if (call.kind == Construct::infix) {
      const Span left = syntax.expressions[syntax.argumentsOf(call)[0]].extent;
      reading += onOneLine(left.in(text)) + (call.token.begin > left.end ? " " : "");
    }
    reading += onOneLine(Span{call.token.begin, right.extent.begin}.in(text));
    const auto next = nextInRun(syntax, id);
    if (!next || reading.size() > most) {
      reading += next ? "..." : onOneLine(right.extent.in(text));
      break;
    }
    if (right.kind == Construct::infix) {
      reading += '(';
      ++depth;
    }
    id = *next;
  }
  return "ImgQL has no operator precedence, so this is read as " + reading + std::string(depth, ')');
}

}  // namespace voxql::parser
