#include "core/estimate/doubts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/support/text.hpp"

namespace tombola {
namespace {

std::string_view advice_for(Doubt doubt) {
  switch (doubt) {
    case Doubt::none:
      break;
    case Doubt::no_samples:
      return "no sample was used, so there is no estimate: each was invalid or left out by where=; "
             "check those, or take more samples";
    case Doubt::never_varied:
      return "every sample gave the same value, so the error is unknown: a rare event may have "
             "been missed; take more samples, or check the model";
    case Doubt::few_samples:
      return "too few samples are informative for a reliable error bar; take more samples";
    case Doubt::few_hits:
      return "the condition held, or failed, in under 10 samples, so rely on the interval and not "
             "on the standard error; take more samples, or name the event under rare";
    case Doubt::heavy_tail:
      return "a few extreme samples dominate (a heavy tail, or a rare event), so the error bar may "
             "be far too small, and the true value may be infinite; take more samples, or use a "
             "quantile or a logarithm";
    case Doubt::few_weights:
      return "a few samples carry most of the weight, so the error bar may be far too small; take "
             "more samples, or make rare an event closer to what this output measures";
    case Doubt::out_of_range:
      return "the values span too many orders of magnitude to be summarised, or are infinite; use "
             "their logarithm";
    case Doubt::no_spread:
      return "a value never varied, so there is no variance to divide by; take more samples, or "
             "check the model";
    case Doubt::always_tied:
      return "the statistic never varied from its observed value, so the test can detect nothing; "
             "check that it depends on what is shuffled, and that the data are not all equal";
    case Doubt::not_observed:
      return "the statistic is NaN in the observed data, so there is no result; look for a group "
             "that is empty or constant";
    case Doubt::one_sided:
      return "nearly all resamples lie on one side of the observed value, so the bootstrap does "
             "not suit this statistic, and BCa cannot correct it";
    case Doubt::undefined:
      return "the formula is NaN or infinite at the estimates of its parts, or within their "
             "errors, "
             "so it has no error bar; check that each part has a value, or take more samples";
    case Doubt::near_pole:
      return "the formula divides by an estimate that may be 0, so the true value could be of any "
             "size; take more samples";
    case Doubt::may_jump:
      return "within the errors of its parts, the result could be another value; take more samples";
    case Doubt::never_differed:
      return "its parts cancelled in every sample, so the error is unknown: a rare difference may "
             "have been missed; take more samples, or a longer step";
    case Doubt::part_never_varied:
      return "a part of it was the same in every sample, and the error bar takes that part as "
             "exact; if it is not, a rare event was missed";
    case Doubt::changed_sign:
      return "the model divides by something that changes sign, where it may jump, so the samples' "
             "own "
             "derivatives cannot be trusted; use step=";
    case Doubt::not_differentiable:
      return "some samples had no derivative, being invalid, singular, or exactly on a kink such "
             "as that of min or abs; leaving them out would bias the result, so use step=";
  }
  return "";
}

/// Whether the Pearson curve with these moments has a tail that falls more slowly than x^-5, as
/// Student's t does with under 5 degrees of freedom. Its kurtosis is then close to infinite.
bool fits_power_law(long double kurtosis, long double skew_squared) {
  const long double denominator = 2 * kurtosis - 3 * skew_squared - 6;
  return denominator > 0 && 1 + 6 * (kurtosis - skew_squared - 1) / denominator < 5;
}

}  // namespace

// n/kurtosis is the effective number of samples behind the variance: it is k if k samples have
// equal deviations and the rest have none. The limits come from simulation; coverage_test.cpp
// holds them to their purpose.
Doubt doubt_from_moments(const CentralMoments& moments, TailWeight weight) {
  constexpr long double fewest = 10;
  const auto n = static_cast<long double>(moments.samples);
  if (moments.samples == 0) return Doubt::no_samples;
  if (n < 3 * fewest) return Doubt::few_samples;
  if (moments.second == 0) return Doubt::none;
  const long double kurtosis = moments.fourth / (moments.second * moments.second);
  if (!(kurtosis > 0.5 && std::isfinite(kurtosis))) return Doubt::out_of_range;
  // A short run cannot have many effective samples, and needs no warning unless its tail is long.
  const long double needed = std::clamp(n / 12, fewest, weight == TailWeight::low ? 80.0L : 190.0L);
  if (n / kurtosis < needed) return kurtosis > 12 ? Doubt::heavy_tail : Doubt::few_samples;
  const long double skew_squared = moments.third * moments.third / std::pow(moments.second, 3);
  const bool grows_with_n = kurtosis > std::max(std::sqrt(std::sqrt(n)), 8.0L);
  return weight == TailWeight::high && grows_with_n && fits_power_law(kurtosis, skew_squared)
             ? Doubt::heavy_tail
             : Doubt::none;
}

std::vector<std::string> warnings_of(const std::vector<Estimate>& estimates,
                                     const std::function<std::string(std::size_t)>& name_of) {
  constexpr std::size_t most_named = 4;
  std::map<Doubt, std::vector<std::string>> names;
  for (std::size_t k = 0; k < estimates.size(); ++k) {
    if (estimates[k].doubt == Doubt::none) continue;
    std::vector<std::string>& own = names[estimates[k].doubt];
    if (own.empty() || own.back() != name_of(k)) own.push_back(name_of(k));
  }
  std::vector<std::string> warnings;
  for (auto& [doubt, items] : names) {
    if (items.size() > most_named + 1) {
      items[most_named] = fmt::format("and {} more", with_commas(items.size() - most_named));
      items.resize(most_named + 1);
    }
    warnings.push_back(fmt::format(
        "{}{}", items[0].empty() ? "" : "for " + joined(items, "; ") + ": ", advice_for(doubt)));
  }
  return warnings;
}

}  // namespace tombola
