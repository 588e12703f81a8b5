// What a name in an experiment stands for: a formula, a loop, a differential equation or a function.
#pragma once

#include <map>

#include "core/syntax/command.hpp"
#include "core/syntax/syntax.hpp"
#include "core/syntax/tree.hpp"

namespace tombola {

struct Named {
  std::string name;
  Position position;
};

struct Compound;

struct Entry : Named {
  /// The key as it was written: the name, a function's `name(parameters)`, or `name[index]`.
  Formula key;
  /// What it stands for, unless there is a block or a command.
  Formula formula;
  std::shared_ptr<const Compound> block;
  std::shared_ptr<const Command> command;

  bool is_function() const { return key.kind == Formula::Kind::call; }
  bool is_item() const { return key.kind == Formula::Kind::index; }
};

/// An entry that is written as a mapping.
struct Compound {
  enum class Kind {
    loop,
    equation,
    /// A function's local names, the last of which is `return`.
    body,
    /// What a function returns, if that has several parts.
    parts,
  };

  Kind kind;
  /// The state of a loop or an equation.
  std::vector<Entry> start;
  /// In order: those of `repeat` or `rates`, or all of the mapping.
  std::vector<Entry> lines;
  /// The other keys, such as `until`.
  std::map<std::string, Formula> settings;

  /// Null if it was left out.
  const Formula* setting(const std::string& key) const {
    const auto found = settings.find(key);
    return found == settings.end() ? nullptr : &found->second;
  }
};

/// A YAML list is a vector. `what` names the value in errors.
Formula formula_of(const Tree& tree, std::string_view what);
/// An entry of data or model, which may be of any kind.
Entry entry_of(const Tree& key, const Tree& value);

/// Adds the names that the entry reads from around it. A call of f adds "f(".
void collect_reads(const Entry& entry, std::set<std::string>& names, const TakesWord& takes_word);
/// A function's name as `collect_reads` gives it.
inline std::string called(const std::string& name) { return name + "("; }
/// How it notes that a loop reads its own `step`, or an equation its own `time`.
inline std::string hidden(const std::string& name) { return "(" + name; }

}  // namespace tombola
