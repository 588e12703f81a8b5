// Estimates that are smooth functions of moments.
//
// Each comes with its influence: the polynomial in one sample whose mean is, to first order, the
// estimate's error. Its variance over the samples, or the spread of its sums over the replicates,
// gives the error bar.
#pragma once

#include "core/outputs/error_bars.hpp"
#include "core/outputs/polynomial.hpp"

namespace tombola {

/// One item's sums of monomials of the centred variables.
class MomentSums {
 public:
  MomentSums(const Evidence& evidence, i64 item, const std::map<Polynomial::Monomial, int>& places,
             bool weighted);

  u64 used() const { return used_; }
  long double mean(const Polynomial& p) const { return sum(p, pooled_) / pooled_[0]; }
  /// The variable less its mean.
  Polynomial deviation(int k) const {
    return Polynomial::variable(k) - mean(Polynomial::variable(k));
  }
  /// Zero if it is no more than the rounding in the sums.
  long double variance(int k) const;
  Estimate estimate(long double value, const Polynomial& influence) const;

 private:
  long double sum(const Polynomial& p, const std::vector<long double>& sums) const;

  const Evidence* evidence_;
  const std::map<Polynomial::Monomial, int>* places_;
  u64 used_;
  std::vector<long double> pooled_;
  std::vector<std::vector<long double>> replicates_;
};

class MomentReducer : public Reducer {
 public:
  void calibrate(const PilotValues& pilot) override;
  void exchange(Archive& archive) override;

 protected:
  /// The variables have the shape of the wiring's items. The degrees are those of the influence,
  /// and of the highest moment that the value itself needs.
  void wire_moments(const Request& request, const std::vector<NodeId>& variables,
                    int influence_degree, int value_degree);
  MomentSums sums_of(const Evidence& evidence, i64 item) const {
    return {evidence, item, places_, weighted};
  }
  double centre(i64 item, int variable) const { return settings[item * variables_ + variable]; }

 private:
  int variables_ = 0;
  int degree_ = 0;
  std::map<Polynomial::Monomial, int> places_;
};

/// A value near the middle of `sorted`, with few enough digits that subtracting it is seldom
/// inexact; the value itself if all are equal.
double centre_of(const std::vector<double>& sorted);

}  // namespace tombola
