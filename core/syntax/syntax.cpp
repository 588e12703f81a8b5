#include "core/syntax/syntax.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>

#include "core/support/text.hpp"
#include "core/syntax/tokens.hpp"

namespace tombola {
namespace {

constexpr std::size_t longest_formula = 1 << 20;
constexpr int most_nesting = 100;
/// Each operator of a chain such as a + b + c puts the first operand one level deeper.
constexpr int most_operators = 1000;

using Symbols = std::initializer_list<std::string_view>;

std::size_t size_of(const Formula& formula) {
  std::size_t size = 1;
  for (const Formula& part : formula.parts) size += size_of(part);
  return size;
}

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Formula whole() {
    Formula formula = disjunction();
    if (peek().kind == Token::Kind::end) return formula;
    if (at({"="})) fail(peek().position, "write == to compare");
    if (at({","})) fail(peek().position, "unexpected ','; decimals take a point, and vectors [ ]");
    refuse_next("an operator");
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  bool at(Symbols symbols, std::size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return token.kind != Token::Kind::text && std::ranges::count(symbols, token.text) > 0;
  }
  bool accept(std::string_view symbol) {
    if (!at({symbol})) return false;
    ++next_;
    return true;
  }
  [[noreturn]] void refuse_next(std::string_view wanted) const {
    const Token& token = peek();
    if (token.kind == Token::Kind::end) {
      fail(token.position, "the formula ends where {} should be", wanted);
    }
    fail(token.position, "expected {}, but found '{}'", wanted, printable(token.text));
  }

  /// Takes the next token as an operator, with `first` as its first operand if there is one.
  Formula start(Formula::Kind kind, std::optional<Formula> first = std::nullopt) {
    const Token& token = tokens_[next_++];
    if (++operators_ > most_operators) {
      fail(token.position, "a formula may hold {} operators; name parts of it, or use vectors",
           with_commas(most_operators));
    }
    Formula formula{.kind = kind, .position = token.position, .text = token.text};
    if (formula.text == "**") formula.text = "^";
    if (first) formula.parts.push_back(std::move(*first));
    return formula;
  }

  Formula nested(Formula (Parser::*rule)()) {
    if (++depth_ > most_nesting) {
      fail(peek().position, "the formula is nested more than {} deep", most_nesting);
    }
    Formula formula = (this->*rule)();
    --depth_;
    return formula;
  }

  Formula chain(Symbols symbols, Formula (Parser::*operand)()) {
    Formula formula = (this->*operand)();
    while (at(symbols)) {
      formula = start(Formula::Kind::operation, std::move(formula));
      formula.parts.push_back((this->*operand)());
    }
    return formula;
  }

  Formula prefixed(Formula (Parser::*operand)()) {
    Formula formula = start(Formula::Kind::operation);
    formula.parts.push_back(nested(operand));
    return formula;
  }

  Formula disjunction() { return chain({"or"}, &Parser::conjunction); }
  Formula conjunction() { return chain({"and"}, &Parser::negation); }
  Formula negation() { return at({"not"}) ? prefixed(&Parser::negation) : comparison(); }

  Formula comparison() {
    const auto more = [&] { return at({"<", "<=", ">", ">=", "==", "!="}); };
    Formula left = range();
    std::optional<Formula> all;
    while (more()) {
      Formula link = start(Formula::Kind::operation, std::move(left));
      link.parts.push_back(range());
      left = {};
      if (more()) {
        // The middle of a < x < b is written twice, so nested chains could grow without bound.
        copied_ += size_of(link.parts[1]);
        if (copied_ > 100'000) fail(link.position, "chained comparisons are nested too deeply");
        left = link.parts[1];
      }
      if (all) {
        Formula both{.kind = Formula::Kind::operation, .position = link.position, .text = "and"};
        both.parts.push_back(std::move(*all));
        both.parts.push_back(std::move(link));
        all = std::move(both);
      } else {
        all = std::move(link);
      }
    }
    return all ? std::move(*all) : std::move(left);
  }

  Formula range() {
    Formula first = sum();
    if (!at({".."})) return first;
    Formula range = start(Formula::Kind::operation, std::move(first));
    range.parts.push_back(sum());
    for (int side = 0; side < 2; ++side) {
      // The term that touches the dots: the last of the first sum, or the first of the second.
      const Formula* term = &range.parts[side];
      while (!term->parenthesised && term->parts.size() == 2 &&
             (term->is_operation("+") || term->is_operation("-"))) {
        term = &term->parts[1 - side];
      }
      if (term->parenthesised) continue;
      if (term->is_operation("*") || term->is_operation("/") || term->is_operation("//")) {
        fail(term->position,
             "'{0}' beside '..' is easily misread; add parentheses, as in "
             "(1..m){0}k or 1..(m{0}k)",
             term->text);
      }
    }
    return range;
  }

  Formula sum() { return chain({"+", "-"}, &Parser::product); }
  Formula product() { return chain({"*", "/", "//", "%", "@"}, &Parser::sign); }

  Formula sign() {
    if (accept("+")) return nested(&Parser::sign);
    if (at({"-"}) && peek(1).kind == Token::Kind::number && !at({"^", "**"}, 2)) {
      // A negative number, so that a long list of them is not a long list of operators.
      const Position position = tokens_[next_++].position;
      Formula number = atom();
      number.number = -number.number;
      number.position = position;
      return number;
    }
    return at({"-"}) ? prefixed(&Parser::sign) : power();
  }

  Formula power() {
    Formula base = postfix();
    if (!at({"^", "**"})) return base;
    Formula formula = start(Formula::Kind::operation, std::move(base));
    formula.parts.push_back(nested(&Parser::sign));
    return formula;
  }

  Formula postfix() {
    Formula formula = atom();
    while (at({"[", "."})) {
      if (at({"["})) {
        formula = start(Formula::Kind::index, std::move(formula));
        items(formula, "]");
      } else {
        formula = start(Formula::Kind::field, std::move(formula));
        if (peek().kind != Token::Kind::name) refuse_next("a name");
        formula.position = peek().position;
        formula.text = tokens_[next_++].text;
      }
    }
    return formula;
  }

  void items(Formula& parent, std::string_view close) {
    while (!accept(close)) {
      std::string keyword;
      if (parent.kind == Formula::Kind::call && peek().kind == Token::Kind::name && at({"="}, 1)) {
        keyword = peek().text;
        next_ += 2;
      }
      parent.parts.push_back(nested(&Parser::disjunction));
      parent.parts.back().keyword = keyword;
      if (at({"="})) fail(peek().position, "write == to compare");
      if (!accept(",") && !at({close})) refuse_next(fmt::format("',' or '{}'", close));
    }
  }

  Formula atom() {
    const Token& token = peek();
    Formula formula{.position = token.position, .text = token.text};
    if (accept("(")) {
      formula = nested(&Parser::disjunction);
      formula.parenthesised = true;
      if (!accept(")")) refuse_next("')'");
      return formula;
    }
    if (accept("[")) {
      formula.kind = Formula::Kind::vector;
      items(formula, "]");
      return formula;
    }
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end ||
        at({"and", "or", "not"})) {
      refuse_next("a value");
    }
    ++next_;
    if (token.kind == Token::Kind::number) {
      formula.number = value_of(token);
    } else if (token.kind == Token::Kind::text) {
      formula.kind = Formula::Kind::text;
    } else if (accept("(")) {
      formula.kind = Formula::Kind::call;
      items(formula, ")");
    } else {
      formula.kind = Formula::Kind::name;
    }
    return formula;
  }

  /// A whole number that fits 64 bits exactly; anything else rounded once, to a double.
  static long double value_of(const Token& token) {
    std::string digits = token.text;
    std::erase(digits, '_');
    std::uint64_t whole = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), whole);
    if (error == std::errc() && end == digits.data() + digits.size()) return whole;
    const std::optional<double> number = read_number(digits);
    if (!number) fail(token.position, "{} is beyond the range of numbers", token.text);
    return *number;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t copied_ = 0;
  int depth_ = 0;
  int operators_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text, const Position& start) {
  if (text.size() > longest_formula) fail(start, "a formula may be 1 MB long at most");
  const std::string_view source = start.source->text;
  // Quotes, escapes and indentation stand between the text's characters in the source, so follow
  // the two together. Folded line breaks become spaces, so those are not looked for.
  std::size_t matched = 0;
  std::size_t offset = start.offset;
  const auto locate = [&](std::size_t byte) {
    for (; matched <= byte && matched < text.size(); ++matched) {
      if (text[matched] == ' ' || text[matched] == '\n') continue;
      const std::size_t found = source.substr(offset, 4096).find(text[matched]);
      if (found != std::string_view::npos) offset += found + 1;
    }
    return Position{start.source, byte < text.size() && offset > 0 ? offset - 1 : offset};
  };
  return Parser(tokens_of(text, locate)).whole();
}

Formula parse_formula_at(std::string_view text, const Position& position) {
  return Parser(tokens_of(text, [&](std::size_t) { return position; })).whole();
}

void check_name(const std::string& name, const Position& position, bool used_in_formulas) {
  if (name.empty() || name_length(name) != name.size()) {
    fail(position, "'{}' cannot be a name: use letters, digits and _, starting with a letter",
         printable(name));
  }
  const Symbols words{"and", "or", "not", "true", "false"};
  if (used_in_formulas && std::ranges::count(words, name) > 0) {
    fail(position, "'{}' is a word of the formula language, so it cannot be a name", name);
  }
}

std::optional<long double> plain_number(const Formula& formula) {
  if (formula.kind == Formula::Kind::number) return formula.number;
  if (formula.kind != Formula::Kind::operation) return std::nullopt;
  const std::optional<long double> a = plain_number(formula.parts.front());
  if (!a) return std::nullopt;
  if (formula.parts.size() == 1) return formula.text == "-" ? std::optional(-*a) : std::nullopt;
  const std::optional<long double> b = plain_number(formula.parts.back());
  if (!b) return std::nullopt;
  if (formula.text == "+") return *a + *b;
  if (formula.text == "-") return *a - *b;
  if (formula.text == "*") return *a * *b;
  if (formula.text == "/") return *a / *b;
  if (formula.text == "^") return std::pow(*a, *b);
  return std::nullopt;
}

std::optional<std::uint64_t> exact_whole(const Formula& formula) {
  const std::optional<long double> number = plain_number(formula);
  if (!number || !(*number >= 0 && *number < 0x1p64L) || *number != std::floor(*number)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*number);
}

std::uint64_t next_formula_serial() {
  static std::atomic<std::uint64_t> made = 0;
  return ++made;
}

std::optional<std::size_t> bound_argument(const Formula& call) {
  if (call.is_call("each")) return 2;
  return call.is_call("root") || call.is_call("integral") ? std::optional<std::size_t>(1)
                                                          : std::nullopt;
}

void collect_names(const Formula& formula, std::set<std::string>& names,
                   const TakesWord& takes_word) {
  if (formula.kind == Formula::Kind::name) names.insert(formula.text);
  const bool may_take_words = takes_word && formula.kind == Formula::Kind::call;
  if (const std::optional<std::size_t> body = bound_argument(formula);
      body && !formula.parts.empty() && (!takes_word || takes_word(formula, 0))) {
    for (std::size_t place = 1; place < formula.parts.size(); ++place) {
      std::set<std::string> read;
      collect_names(formula.parts[place], read, takes_word);
      if (place == *body) read.erase(formula.parts[0].text);
      names.merge(read);
    }
    return;
  }
  for (std::size_t place = 0; place < formula.parts.size(); ++place) {
    if (!may_take_words || !takes_word(formula, place))
      collect_names(formula.parts[place], names, takes_word);
  }
}

}  // namespace tombola
