#include <fmt/format.h>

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
  /// What follows each expression of a construct: nothing, a word, or a bracket and perhaps commas before that.
  enum class End : std::uint8_t { nothing, in, doWord, group, arguments, extras, items, cells, index };

  /// A construct that waits for an expression to end.
  struct Open {
    End end;
    /// What it becomes. A group and extra arguments become no expression of their own.
    Construct kind;
    Span token;
    std::uint32_t begin;
    /// Where its arguments start in values_.
    std::uint32_t firstValue;
  };

  struct Closer {
    std::string_view text;
    bool afterCommas;
    /// What a message calls the construct.
    std::string_view noun;
  };

  static Closer closerOf(End end) {
    switch (end) {
      case End::in: return {"in", false, "let"};
      case End::doWord: return {"do", false, "loop"};
      case End::group: return {")", false, "bracket"};
      case End::arguments: return {")", true, "call"};
      case End::extras: return {"]", true, "bracket"};
      case End::items: return {"]", true, "list"};
      case End::cells: return {"}", true, "row"};
      case End::index: return {"]", false, "index"};
      case End::nothing: break;
    }
    return {};
  }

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
      return {Verb::load, name, need(scanner_.string(), "a quoted file name")};
    }
    if (word == "import") return {Verb::import, {}, need(scanner_.string(), "a quoted file name")};
    if (word != "save" && word != "print") start.expected("let, load, save, print or import");
    const bool saves = word == "save";
    const Span string = need(scanner_.string(), saves ? "a quoted file name" : "a quoted label");
    return {saves ? Verb::save : Verb::print, {}, string, {}, expression()};
  }

  Command let() {
    const std::optional<Span> name = scanner_.name();
    Command let{Verb::let, name ? *name : need(scanner_.symbol(), "a name")};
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
    if (const auto digits = number()) return leaf(Construct::number, *digits);
    if (const auto string = scanner_.string()) return leaf(Construct::string, *string);
    if (const auto name = scanner_.name()) {
      const std::string_view word = name->in(text_);
      if (word == "true" || word == "false") return leaf(Construct::boolean, *name);
      if (opensBinding(word)) return false;
      if (!scanner_.skip('(')) return leaf(Construct::named, *name);
      open(End::arguments, Construct::named, *name, name->begin);
    } else if (scanner_.skip('(')) {
      open(End::group);
    } else if (scanner_.skip('[')) {
      open(End::items, Construct::list);
      if (!scanner_.skip(']')) return false;
      close();
      return true;
    } else if (scanner_.skip('{')) {
      open(End::cells, Construct::row);
      label();
    } else if (scanner_.symbol()) {
      open(End::nothing, Construct::prefix);
    } else {
      scanner_.expected("an expression", listAfterSymbol());
    }
    return false;
  }

  /// `let`, `for` and `filter` are names, but for where a name after them could mean nothing else.
  bool opensBinding(std::string_view word) {
    if (word != "let" && word != "for" && word != "filter") return false;
    const std::uint32_t begin = scanner_.previous().begin;
    Scanner ahead = scanner_;
    const std::optional<Span> name = ahead.name();
    if (!name || scanner_.atCommand()) return false;
    if (word == "let") {
      if (!ahead.skip('=')) return false;
      afterLets_.push_back(scanner_);
    } else if (!ahead.skipName("in")) {
      if (name->in(text_) == "in" || name->in(text_) == "do") return false;
      ahead.expected("'in'");
    }
    scanner_ = ahead;
    const Construct kind = word == "let" ? Construct::let : word == "for" ? Construct::loop : Construct::filter;
    open(kind == Construct::let ? End::in : End::doWord, kind, *name, begin);
    return true;
  }

  void label() { leaf(Construct::string, need(scanner_.string(), "a quoted label")); }

  /// After an operand, closes all that ends there, and says whether another operand must follow.
  bool continues() {
    while (true) {
      if (scanner_.skip('[')) {
        openAfterOperand(End::index, Construct::index);
        return true;
      }
      if (scanner_.symbol()) {
        openAfterOperand(End::nothing, Construct::infix);
        if (scanner_.skip('[')) open(End::extras);
        return true;
      }
      while (!open_.empty() && open_.back().end == End::nothing) close();
      if (open_.empty()) return false;

      const End end = open_.back().end;
      const Closer closer = closerOf(end);
      if (closer.afterCommas && scanner_.skip(',')) {
        if (end == End::cells) label();
        return true;
      }
      const bool bodyFollows = end == End::in || end == End::doWord;
      if (!(bodyFollows ? scanner_.skipName(closer.text) : scanner_.skip(closer.text[0]))) unclosed(open_.back());
      bodyFollows ? beginBody(open_.back()) : close();
      if (bodyFollows || end == End::extras) return true;
    }
  }

  void beginBody(Open& binding) {
    if (binding.end == End::in) afterLets_.pop_back();
    binding.end = End::nothing;
    --depth_;
    define(binding.token);
  }

  [[noreturn]] void unclosed(const Open& construct) const {
    // A let that ends as a command does was meant as one, and the expression before it is unfinished.
    if (construct.end == End::in && (scanner_.atEnd() || scanner_.atCommand())) afterLets_.back().expected("'in'");
    const TextPosition place = positionOf(text_, construct.begin);
    const auto [closer, afterCommas, noun] = closerOf(construct.end);
    scanner_.expected(
        fmt::format("{}'{}' for the {} at {}:{}", afterCommas ? "',' or " : "", closer, noun, place.line, place.column),
        symbolCalledAsName());
  }

  /// Advice on `a == [1, 2]` and `a == []`, where an operand is missing.
  std::string listAfterSymbol() const {
    const std::string_view before = scanner_.previous().in(text_);
    if (before != "]" && (before != "[" || open_.back().end != End::extras)) return {};
    return "; after a symbol, [ opens its extra arguments, so a list there needs parentheses";
  }

  /// Advice on `T(a, b)`, if the parser stands at its comma.
  std::string symbolCalledAsName() const {
    if (open_.size() < 2 || open_.back().end != End::group || !Scanner(scanner_).skip(',')) return {};
    const Open& outer = open_[open_.size() - 2];
    if (outer.kind != Construct::prefix) return {};
    return fmt::format("; a symbol stands between two arguments, as in a {} b", shortened(outer.token.in(text_), 20));
  }

  void open(End end, Construct kind, Span token, std::uint32_t begin) {
    if (end != End::nothing && ++depth_ > limits::nesting) {
      throw SyntaxError(token.begin, fmt::format("the nesting is past the limit of {} levels", limits::nesting));
    }
    if (end != End::group && end != End::extras) countTerm();
    open_.push_back({end, kind, token, begin, static_cast<std::uint32_t>(values_.size())});
  }

  /// At the token just taken.
  void open(End end, Construct kind = {}) { open(end, kind, scanner_.previous(), scanner_.previous().begin); }

  /// The operand before the token just taken is its first argument.
  void openAfterOperand(End end, Construct kind) {
    open(end, kind, scanner_.previous(), syntax_.expressions[values_.back()].extent.begin);
    --open_.back().firstValue;
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    if (closed.end != End::nothing) --depth_;
    if (closed.end == End::extras) return;
    const Span extent{closed.begin, scanner_.previous().end};
    if (closed.end == End::group) {
      syntax_.expressions[values_.back()].parenthesized = true;
      syntax_.expressions[values_.back()].extent = extent;
      return;
    }
    const auto arguments = values_.begin() + closed.firstValue;
    // The right side is written last, but is the second argument.
    if (closed.kind == Construct::infix) std::rotate(arguments + 1, values_.end() - 1, values_.end());
    const auto first = static_cast<std::uint32_t>(syntax_.arguments.size());
    syntax_.arguments.insert(syntax_.arguments.end(), arguments, values_.end());
    values_.resize(closed.firstValue);
    const auto count = static_cast<std::uint32_t>(syntax_.arguments.size()) - first;
    push({closed.kind, false, closed.token, extent, first, count});
  }

  bool leaf(Construct kind, Span token) {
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
  /// For each let that waits for its `in`, the scanner as it stood after that first word.
  std::vector<Scanner> afterLets_;
  /// Finished expressions that wait for their call.
  std::vector<ExpressionId> values_;
  std::uint64_t depth_ = 0;
  std::unordered_set<std::string_view> defined_;
};

}  // namespace

Syntax parse(std::string_view text, std::uint64_t earlierTerms) { return Parser(text, earlierTerms).file(); }

}  // namespace voxql::parser
