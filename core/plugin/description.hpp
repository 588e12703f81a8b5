// What is known of a plugin without compiling it. docs/plugins.md has the contract.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/kernel/setup.hpp"
#include "core/support/error.hpp"

namespace tombola {

struct Parameter {
  enum class Type { number, vector, word };

  std::string name;
  std::string about;
  Type type = Type::number;
  /// A formula, or for a word its first choice.
  std::optional<std::string> fallback;
  bool optional = false;
  bool named = false;
  std::vector<std::string> choices;
};

/// The arguments that an input with `moments` takes in place of its parameters.
inline constexpr std::array moment_names{"mean", "sd", "cv"};

struct Plugin {
  enum class Kind { sampler, input, function };
  /// What an input makes its value from.
  enum class From { coordinate, coordinates, bits };
  using Formulas = std::vector<std::pair<std::string, std::string>>;

  Kind kind = Kind::sampler;
  std::string name;
  std::string summary;
  std::string manual;
  /// Calls, for the manual and for `verify`.
  std::vector<std::string> examples;
  std::vector<Parameter> parameters;
  /// Conditions on the arguments, each with what to say if it fails.
  Formulas checks;
  /// Names for the other formulas to use, in order.
  Formulas definitions;
  /// Parameters as formulas of mean, sd and cv, in order, for a call that gives those instead.
  Formulas moments;
  /// By parameter: the derivative of a function's result, or of what an input draws.
  Formulas derivatives;
  /// The optional C++ functions that it has.
  std::vector<std::string> functions;
  /// By key: those of an input's manifest, with support as low and high.
  std::map<std::string, std::string> formulas;
  /// What its C++ functions take in place of the parameters.
  std::vector<std::string> arguments;
  /// Those of its C++ functions that are written for lanes.
  std::vector<std::string> lanes;

  /// For a sampler: `scrambled_if` names a parameter that, when false, makes its points fixed.
  Points points = Points::random;
  std::string scrambled_if;
  std::vector<std::string> traits;

  From from = From::coordinate;

  /// For a function: each result with a formula for its length, empty for a single number.
  Formulas results;
  bool random = false;

  /// The shared libraries that its code calls, as the manifest names them.
  std::vector<std::pair<std::string, Position>> links;
  /// As an #include names it; for a user's plugin, its absolute path.
  std::string header;
  bool built_in = false;
  std::shared_ptr<const Source> source;

  bool has(const std::string& function) const;
  bool has_trait(const std::string& trait) const;
  bool takes_vector(const std::string& parameter) const;
  /// Whether it is a distribution of single numbers. The items of a `joint` one are drawn as if it
  /// were, but its `value` then makes them depend on each other.
  bool is_scalar_input() const {
    return kind == Kind::input && from == From::coordinate && !has_trait("joint");
  }
  bool can_truncate() const { return is_scalar_input() && has("cdf") && !has_trait("discrete"); }
  const std::string* formula(const std::string& key) const;
  /// Null if it declares none.
  const std::string* derivative(const std::string& parameter) const;
  /// As `Arguments` reads them, with `more` parameters to be given by name.
  std::string signature(const std::vector<std::string>& more = {}) const;
  /// The C++ functions that a scalar plugin with this manifest has.
  std::vector<std::string> declarations() const;
  std::string scope() const { return "plugins::" + name; }
};

std::string_view name_of(Plugin::Kind kind);

}  // namespace tombola
