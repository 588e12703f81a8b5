// Formulas as they are written.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

std::uint64_t next_formula_serial();

struct Formula {
  enum class Kind {
    number,
    text,
    name,
    /// `text` is the operator, with one or two parts. A chain of comparisons becomes `and`.
    operation,
    /// `text` is the function's name.
    call,
    vector,
    /// The first part, indexed by the others.
    index,
    /// Field `text` of the one part.
    field,
  };

  Kind kind = Kind::number;
  Position position;
  std::string text;
  /// Wide enough to hold any 64-bit whole number exactly.
  long double number = 0;
  std::vector<Formula> parts;
  /// The name before `=`, if this is an argument given by name.
  std::string keyword;
  bool parenthesised = false;
  /// The same in a formula and its copies, such as the two of x in a < x < b, and in no other.
  std::uint64_t serial = next_formula_serial();

  bool is_call(std::string_view function) const { return kind == Kind::call && text == function; }
  bool is_operation(std::string_view symbol) const {
    return kind == Kind::operation && text == symbol;
  }
};

/// `text` was read from the source at `start`, perhaps through YAML's quoting and folding.
Formula parse_formula(std::string_view text, const Position& start);
/// A formula that the user did not write, whose errors are all put down to one position.
Formula parse_formula_at(std::string_view text, const Position& position);

/// Fails unless `name` is made of letters, digits and _, and, if it is to be used in formulas,
/// is not one of their words.
void check_name(const std::string& name, const Position& position, bool used_in_formulas);

/// The value of a formula made of numbers and + - * / ^ alone.
std::optional<long double> plain_number(const Formula& formula);
/// The same, if it is a whole number from 0 to 2^64 - 1.
std::optional<std::uint64_t> exact_whole(const Formula& formula);

/// Whether a call's argument at this place is a word, as in missing=drop, and so names nothing.
using TakesWord = std::function<bool(const Formula& call, std::size_t place)>;

/// For each, root and integral: the argument in which their first argument is a name of their own.
std::optional<std::size_t> bound_argument(const Formula& call);

/// Adds the names that the formula reads, apart from those. Their first argument counts as a word.
void collect_names(const Formula& formula, std::set<std::string>& names,
                   const TakesWord& takes_word = {});

}  // namespace tombola
