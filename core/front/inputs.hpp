// Turns the entries of `inputs` into coordinates and arrangements.
#pragma once

#include "core/front/correlations.hpp"
#include "core/front/plugin_call.hpp"

namespace tombola {

class Inputs {
 public:
  explicit Inputs(Planning& planning);

  const Correlations& correlations() const { return correlations_; }
  /// Fills in the variable for input number `index` of the file.
  void lower(std::size_t index, Variable& variable);
  /// Once all are lowered: lays out the dimensions, and counts the cases.
  void finish();

 private:
  void lower_distribution(std::size_t index, const Plugin& plugin, const Formula& call,
                          Variable& variable);
  void lower_array(std::size_t index, const Plugin& plugin, const Formula& call,
                   Variable& variable);
  NodeId coordinates(std::size_t index, Shape shape);
  NodeId add_arrangement(std::size_t index, Arrangement arrangement, Shape shape);
  NodeId add_digits(std::size_t index, NodeId low, NodeId high, Shape shape);
  /// Notes an input's share in the number and the probability of cases.
  void count(const Variable& variable, const Position& position, long double cases,
             bool equally_likely);

  Planning* planning_;
  Plan* plan_;
  std::vector<i64> dimensions_;
  Correlations correlations_;
  long double cases_ = 1;
  double log_equal_weight_ = 0;
};

/// A name alone is a call with no arguments.
Formula as_call(Formula formula);

}  // namespace tombola
