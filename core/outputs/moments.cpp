#include "core/outputs/moments.hpp"

#include <algorithm>
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/outputs/moments_kernel.hpp"
#include "core/plan/plan.hpp"

namespace tombola {
namespace {

/// In the order of the kernel's sums.
void list_monomials(Polynomial::Monomial stem, int variables, int degree,
                    std::map<Polynomial::Monomial, int>& places) {
  places.emplace(stem, static_cast<int>(places.size()));
  if (static_cast<int>(stem.size()) == degree) return;
  stem.push_back(stem.empty() ? 0 : stem.back());
  for (; stem.back() < variables; ++stem.back()) list_monomials(stem, variables, degree, places);
}

}  // namespace

MomentSums::MomentSums(const Evidence& evidence, i64 item,
                       const std::map<Polynomial::Monomial, int>& places, bool weighted)
    : evidence_(&evidence),
      places_(&places),
      used_(evidence.count(item, outputs::used_count)),
      pooled_(places.size()) {
  for (std::size_t r = 0; r < evidence.own.size(); ++r) {
    std::vector<long double>& sums = replicates_.emplace_back();
    for (std::size_t k = 0; k < places.size(); ++k) {
      sums.push_back(k == 0 && !weighted ? evidence.count(item, outputs::used_count, r)
                                         : evidence.sum(item, static_cast<int>(k), r));
      pooled_[k] += sums.back();
    }
  }
}

long double MomentSums::sum(const Polynomial& p, const std::vector<long double>& sums) const {
  long double total = 0;
  for (const auto& [monomial, coefficient] : p.terms)
    total += coefficient * sums[places_->at(monomial)];
  return total;
}

long double MomentSums::variance(int k) const {
  const long double about_centre = mean(Polynomial::variable(k) * Polynomial::variable(k));
  const long double about_mean = mean(deviation(k) * deviation(k));
  return about_mean < 1e-13L * about_centre ? 0 : about_mean;
}

Estimate MomentSums::estimate(long double value, const Polynomial& influence) const {
  const auto rounded = static_cast<double>(value);
  if (const std::optional<Estimate> plain = plain_estimate(*evidence_, rounded)) return *plain;
  if (evidence_->has_replicates()) {
    std::vector<long double> shares;
    shares.reserve(replicates_.size());
    for (const std::vector<long double>& sums : replicates_)
      shares.push_back(sum(influence, sums) / pooled_[0]);
    return with_error(*evidence_, rounded, error_of_shares(shares), used_);
  }
  const long double spread = mean(influence * influence) - mean(influence) * mean(influence);
  const long double error = std::sqrt(std::max(spread, 0.0L) / (pooled_[0] - 1));
  return with_error(*evidence_, rounded, static_cast<double>(error), used_);
}

void MomentReducer::wire_moments(const Request& request, const std::vector<NodeId>& variables,
                                 int influence_degree, int value_degree) {
  // Errors from the samples need the influence's square.
  degree_ = request.plan.points == Points::random ? 2 * influence_degree : value_degree;
  variables_ = static_cast<int>(variables.size());
  list_monomials({}, variables_, degree_, places_);
  wire("moments",
       fmt::format("Moments<{}, {}, {}, {}>", wiring.tally_items, weighted, variables_, degree_), 2,
       outputs::monomial_count(variables_, degree_));
  wiring.arguments = pilot_nodes = variables;
  wiring.cost = 8 + 2 * wiring.sums;
  has_error_bar = true;
}

void MomentReducer::exchange(Archive& archive) {
  Reducer::exchange(archive);
  archive("variables", variables_);
  archive("degree", degree_);
  list_monomials({}, variables_, degree_, places_);
}

void MomentReducer::calibrate(const PilotValues& pilot) {
  settings.clear();
  for (i64 item = 0; item < wiring.tally_items; ++item) {
    for (const auto& variable : pilot) settings.push_back(centre_of(variable[item]));
  }
}

double centre_of(const std::vector<double>& sorted) {
  if (sorted.empty()) return 0;
  const double median = sorted[sorted.size() / 2];
  const double spread = sorted[sorted.size() * 3 / 4] - sorted[sorted.size() / 4];
  if (!(spread > 0x1p-1000 && spread < 0x1p1000)) return median;
  const double unit = std::ldexp(1.0, std::ilogb(spread) - 6);
  return std::rint(median / unit) * unit;
}

}  // namespace tombola
