#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/limits.hpp"
#include "parser/excerpt.hpp"
#include "parser/scanner.hpp"
#include "parser/syntax.hpp"
#include "parser/tokens.hpp"

namespace voxql::parser {
namespace {

/// A descent parser that keeps its own stack, since the input sets the depth.
class Parser {
 public:
  Parser(std::string_view text, std::uint64_t earlierTerms)
      : text_(text), scanner_(text), earlierTerms_(earlierTerms) {}

  Syntax file() && {
    while (!scanner_.atEnd()) syntax_.commands.push_back(command());
    return std::move(syntax_);
  }

 private:
  /// A construct that waits for an expression to end.
  struct Open {
    enum class Kind : std::uint8_t { prefix, infix, group, arguments, extras };

    Kind kind;
    /// The name, symbol or bracket that began it.
    Span token;
    /// Where its arguments start in values_.
    std::uint32_t firstValue;
  };

  Span need(std::optional<Span> token, std::string_view what) const {
    if (!token) scanner_.expected(what);
    return *token;
  }

  void need(char mark, std::string_view what) {
    if (!scanner_.skip(mark)) scanner_.expected(what);
  }

  Span define(Span name) {
    defined_.insert(name.in(text_));
    return name;
  }

  /// A number that is spelt with letters yields to this file's definitions. Whether `inf` alone is a number depends on
  /// the imports too, so it stays a name.
  std::optional<Span> number() {
    const std::string_view token = scanner_.rest().substr(0, numberLength(scanner_.rest()));
    if (token.empty()) return std::nullopt;
    const std::string_view name = nameInNumber(token);
    if (name.empty()) return scanner_.number();
    Scanner after = scanner_;
    after.number();
    if (nameLength(token) == 0 && !defined_.contains(name) && !after.skip('(')) return scanner_.number();
    return token.find("0X") == std::string_view::npos ? std::nullopt : scanner_.take(token.find('X'));
  }

  void countTerm() {
    if (earlierTerms_ + ++syntax_.terms <= limits::terms) return;
    throw SyntaxError(scanner_.previous().begin,
                      fmt::format("the specification is past the limit of {} terms", limits::terms));
  }

  Command command() {
    const Scanner start = scanner_;
    const std::string_view word = scanner_.name().value_or(Span{}).in(text_);
    countTerm();
    if (word == "let") return let();
    if (word == "load") {
      const Span name = define(need(scanner_.name(), "a name"));
      need('=', "'='");
      return {Command::Kind::load, name, need(scanner_.string(), "a quoted file name")};
    }
    if (word == "import") return {Command::Kind::import, {}, need(scanner_.string(), "a quoted file name")};
    if (word != "save" && word != "print") start.expected("let, load, save, print or import");
    const bool saves = word == "save";
    const Span string = need(scanner_.string(), saves ? "a quoted file name" : "a quoted label");
    return {saves ? Command::Kind::save : Command::Kind::print, {}, string, {}, expression()};
  }

  Command let() {
    const std::optional<Span> name = scanner_.name();
    Command let{Command::Kind::let, name ? *name : need(scanner_.symbol(), "a name")};
    if (scanner_.skip('(')) {
      do {
        let.parameters.push_back(define(need(scanner_.name(), "a name")));
        countTerm();
      } while (scanner_.skip(','));
      need(')', "',' or ')'");
    }
    need('=', "'='");
    let.body = expression();
    define(let.name);
    return let;
  }

  ExpressionId expression() {
    do {
      while (!operand()) {
      }
    } while (continues());
    const ExpressionId root = values_.back();
    values_.clear();
    return root;
  }

  /// Takes a whole operand, or else the opening of something that holds one, and says which.
  bool operand() {
    if (const auto digits = number()) return leaf(Expression::Kind::number, *digits);
    if (const auto string = scanner_.string()) return leaf(Expression::Kind::string, *string);
    if (const auto name = scanner_.name()) {
      if (name->in(text_) == "true" || name->in(text_) == "false") return leaf(Expression::Kind::boolean, *name);
      if (!scanner_.skip('(')) return leaf(Expression::Kind::named, *name);
      open(Open::Kind::arguments, *name);
    } else if (scanner_.skip('(')) {
      open(Open::Kind::group, scanner_.previous());
    } else {
      open(Open::Kind::prefix, need(scanner_.symbol(), "an expression"));
    }
    return false;
  }

  /// After an operand, closes all that ends there, and says whether another operand must follow.
  bool continues() {
    while (true) {
      if (const auto symbol = scanner_.symbol()) {
        open(Open::Kind::infix, *symbol);
        if (scanner_.skip('[')) open(Open::Kind::extras, scanner_.previous());
        return true;
      }
      while (!open_.empty() && !isBracket(open_.back().kind)) close();
      if (open_.empty()) return false;

      const Open::Kind kind = open_.back().kind;
      if (kind != Open::Kind::group && scanner_.skip(',')) return true;
      if (!scanner_.skip(kind == Open::Kind::extras ? ']' : ')')) unclosed(open_.back());
      close();
      if (kind == Open::Kind::extras) return true;
    }
  }

  [[noreturn]] void unclosed(const Open& bracket) const {
    const Position place = positionOf(text_, bracket.token.begin);
    const char* const closer = bracket.kind == Open::Kind::group    ? "')'"
                               : bracket.kind == Open::Kind::extras ? "',' or ']'"
                                                                    : "',' or ')'";
    const char* const opener = bracket.kind == Open::Kind::arguments ? "call" : "bracket";
    scanner_.expected(fmt::format("{} for the {} at {}:{}", closer, opener, place.line, place.column),
                      symbolCalledAsName());
  }

  /// Advice on `T(a, b)`, if the parser stands at its comma.
  std::string symbolCalledAsName() const {
    if (open_.size() < 2 || open_.back().kind != Open::Kind::group || !Scanner(scanner_).skip(',')) return {};
    const Open& outer = open_[open_.size() - 2];
    if (outer.kind != Open::Kind::prefix) return {};
    return fmt::format("; a symbol stands between two arguments, as in a {} b", shortened(outer.token.in(text_), 20));
  }

  static bool isBracket(Open::Kind kind) { return kind != Open::Kind::prefix && kind != Open::Kind::infix; }

  void open(Open::Kind kind, Span token) {
    if (isBracket(kind) && ++depth_ > limits::nesting) {
      throw SyntaxError(token.begin, fmt::format("the nesting is past the limit of {} levels", limits::nesting));
    }
    if (kind != Open::Kind::group && kind != Open::Kind::extras) countTerm();
    open_.push_back({kind, token, static_cast<std::uint32_t>(values_.size() - (kind == Open::Kind::infix ? 1 : 0))});
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    if (isBracket(closed.kind)) --depth_;
    const Span extent{closed.token.begin, scanner_.previous().end};
    switch (closed.kind) {
      case Open::Kind::extras: break;
      case Open::Kind::arguments: call(Expression::Kind::named, closed, extent); break;
      case Open::Kind::prefix: call(Expression::Kind::prefix, closed, extent); break;
      case Open::Kind::infix:
        // The right side is written last, but is the second argument.
        std::rotate(values_.begin() + closed.firstValue + 1, values_.end() - 1, values_.end());
        call(Expression::Kind::infix, closed,
             {syntax_.expressions[values_[closed.firstValue]].extent.begin, extent.end});
        break;
      case Open::Kind::group:
        syntax_.expressions[values_.back()].parenthesized = true;
        syntax_.expressions[values_.back()].extent = extent;
        break;
    }
  }

  void call(Expression::Kind kind, const Open& closed, Span extent) {
    const auto first = static_cast<std::uint32_t>(syntax_.arguments.size());
    syntax_.arguments.insert(syntax_.arguments.end(), values_.begin() + closed.firstValue, values_.end());
    values_.resize(closed.firstValue);
    push({kind, false, closed.token, extent, first, static_cast<std::uint32_t>(syntax_.arguments.size()) - first});
  }

  bool leaf(Expression::Kind kind, Span token) {
    countTerm();
    push({kind, false, token, token});
    return true;
  }

  void push(const Expression& expression) {
    values_.push_back(static_cast<ExpressionId>(syntax_.expressions.size()));
    syntax_.expressions.push_back(expression);
  }

  std::string_view text_;
  Scanner scanner_;
  std::uint64_t earlierTerms_;
  Syntax syntax_;
  std::vector<Open> open_;
  /// Finished expressions that wait for their call.
  std::vector<ExpressionId> values_;
  std::uint64_t depth_ = 0;
  std::unordered_set<std::string_view> defined_;
};

}  // namespace

Syntax parse(std::string_view text, std::uint64_t earlierTerms) { return Parser(text, earlierTerms).file(); }

}  // namespace voxql::parser
