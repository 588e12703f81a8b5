// The result of one output: named arrays, from which JSON, HDF5 and the printout are all made.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// Marks a missing entry in a field of sample numbers.
inline constexpr u64 no_sample = ~u64{0};

struct Dimension {
  std::string name;
  u64 size = 0;
};
using Dimensions = std::vector<Dimension>;

struct Field {
  /// "show/risk" is `risk` within `show`.
  std::string name;
  Dimensions dimensions;
  /// The items are in row-major order. NaN stands for an unknown number.
  std::variant<std::vector<double>, std::vector<u64>, std::vector<std::string>> items;

  std::size_t size() const;
  bool is_text() const { return std::holds_alternative<std::vector<std::string>>(items); }
  double number(std::size_t i = 0) const;
  u64 count(std::size_t i = 0) const { return std::get<std::vector<u64>>(items).at(i); }
  /// Formats an item of any type. A number keeps all its digits.
  std::string text(std::size_t i) const;

  /// A row is one index of the first dimension.
  void keep_rows(u64 count);
  void append_rows(const Field& other, u64 first, u64 count);
  /// The number of items in a row.
  u64 row_size() const;
};

/// Why an estimate deserves a warning.
enum class Doubt {
  none,
  no_samples,
  never_varied,
  few_samples,
  few_hits,
  heavy_tail,
  /// Of samples that were steered towards a rare event.
  few_weights,
  out_of_range,
  /// Of a correlation or a Sobol index.
  no_spread,
  /// Of a p-value.
  always_tied,
  not_observed,
  /// Of a BCa interval.
  one_sided,
  /// Of a formula over outputs.
  undefined,
  near_pole,
  may_jump,
  never_differed,
  part_never_varied,
  /// Of a derivative.
  not_differentiable,
  changed_sign,
};

struct Estimate {
  double value;
  double std_error;
  double low;
  double high;
  /// Whether there is enough behind the error bar for a run to stop on it.
  bool trusted = false;
  /// Whether more samples could never improve it, so that a run need not wait for it.
  bool exempt = false;
  Doubt doubt = Doubt::none;
  /// The part of `std_error` that comes from binning, which more samples do not reduce.
  double binning_error = 0;
  /// What each replicate added to the error, to first order; they sum to 0. Replicates are
  /// independent, so the shares of two estimates show how their errors depend on each other.
  std::vector<double> shares;
  /// The part of `std_error` that the shares leave out, such as that from binning.
  double unshared_error = 0;
};

struct Result {
  std::string name;
  /// The reducer's name, such as "mean". It is only a label: form.hpp decides how a result is shown.
  std::string kind;
  std::vector<Field> fields;
  /// Whether it comes from an enumeration that has not finished.
  bool partial = false;
  /// What a reader must know before relying on it, and what to do.
  std::vector<std::string> warnings;

  // The results file does not store these two.
  std::vector<Estimate> estimates;
  std::optional<u64> first_invalid;

  const Field* find(std::string_view field) const;
  const Field& operator[](std::string_view field) const;

  template <class T> void add(std::string field, Dimensions dimensions, std::vector<T> items) {
    fields.push_back({std::move(field), std::move(dimensions), std::move(items)});
  }
  /// Adds value, std_error and interval.
  void add_estimates(const Dimensions& dimensions, std::vector<Estimate> found);
  /// Its warnings, each starting with its name.
  std::vector<std::string> named_warnings() const;
};

Dimensions operator+(Dimensions first, const Dimension& last);

}  // namespace tombola
