#include "core/rare/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/rare/annealing.hpp"
#include "core/rare/mixture.hpp"

namespace tombola {
namespace {

/// A round of fitting takes so many times the points of a level.
constexpr u64 round_factor = 4;
/// With fewer effective points, a sample's estimate of the probability is not relied on.
constexpr double fewest_effective = 50;
constexpr double fewest_convincing = 16;
/// A mixture whose relative variance is under this plus the dimensions ends the search.
constexpr double good_enough = 40;
constexpr u64 many_dimensions = 64;
/// Annealing gives a squared relative error of about this times its steps, over the evaluations.
constexpr double annealing_variance = 3;
constexpr u64 fewest_chains = 256;

class Search {
 public:
  Search(const Explorer::Evaluate& evaluate, u64 dimensions, u64 samples)
      : explorer_(evaluate, dimensions, samples / 2),
        batch_(search_batch(dimensions, samples)),
        samples_(samples) {
    scattered_ = scatter(explorer_, std::min(batch_, std::max<u64>(batch_ / round_factor, 512)));
    descent_ = descend(explorer_, batch_ / round_factor, 3 * batch_);
    const std::size_t count = descent_.points.size();
    descended_ = {descent_.points,
                  std::vector(count, descent_.probability / static_cast<double>(count))};
    // Many components find every way to the event, but in many dimensions only a few can be fitted.
    std::array<u64, 3> counts{std::clamp<u64>(std::min(batch_ / 128, 4096 / dimensions), 8, 32), 4,
                              1};
    if (dimensions > many_dimensions) std::ranges::reverse(counts);
    for (const u64 most : counts) {
      if (!(variance_ < good_enough + static_cast<double>(dimensions))) try_mixture(most);
    }
  }

  Steering steering(const SteeredInputs& inputs, bool may_anneal) const {
    Steering chosen{.dimensions = explorer_.dimensions, .evaluations = explorer_.evaluations()};
    const WeightedCloud& event = best_sample();
    chosen.probability = event.probability();
    chosen.log_error =
        &event == &descended_ ? descent_.log_error : 1 / std::sqrt(event.effective_size());
    chosen.level_size = batch_ / round_factor;
    describe_inputs(event, inputs, chosen);
    // Annealing follows the descent, so it cannot serve where that was misled.
    const bool was_misled =
        chosen.probability >
        descent_.probability * std::exp(3 * descent_.log_error + 3 * chosen.log_error);
    if (may_anneal && descent_.probability > 0 && descent_.levels.size() > 1 && !was_misled)
      chosen.annealing =
          plan_annealing(descent_.levels, (samples_ - chosen.evaluations) / fewest_chains);
    const auto steps = static_cast<double>(chosen.annealing.tilts.size());
    // A sample cannot show a variance much beyond its size, so a large one is likely to be larger still.
    const double likely_variance = variance_ * (2 + 16 * variance_ / static_cast<double>(batch_));
    if (!best_.empty() && (steps == 0 || likely_variance < annealing_variance * steps)) {
      chosen.mixture = best_;
      chosen.annealing = {};
    }
    return chosen;
  }

 private:
  /// Fits a mixture with so many components for each way of searching, and keeps the best so far.
  void try_mixture(std::size_t most) {
    Mixture start = clusters_of(descent_.points, most);
    std::ranges::move(clusters_of(scattered_, most), std::back_inserter(start));
    if (start.empty() || !explorer_.can_afford(batch_)) return;
    auto [mixture, sample] = fitted(explorer_, std::move(start), batch_);
    if (!(sample.probability() > 0)) return;
    drawn_.push_back(std::move(sample));
    // The new sample may show a part of the event that the best mixture misses.
    variance_ = best_.empty() ? HUGE_VAL : std::max(variance_floor_, relative_variance(best_));
    // A mixture looks best at the points that it was fitted to, so its own sample must bear it out.
    const double floor = is_convincing(drawn_.back()) ? 1 : static_cast<double>(batch_);
    consider(mixture, floor);
    for (const double distance : {2.5, 4.0, 6.0}) {
      const std::size_t before = mixture.size();
      mixture = merged(mixture, distance);
      if (mixture.size() < before) consider(mixture, floor);
    }
  }

  /// Whether a sample's mass is spread over its points, and is not far below what the descent found.
  bool is_convincing(const WeightedCloud& sample) const {
    const double size = sample.effective_size();
    return size >= std::min(static_cast<double>(sample.masses.size()) / 4, fewest_convincing) &&
           sample.probability() * std::exp(3 / std::sqrt(size)) >
               descent_.probability * std::exp(-3 * descent_.log_error);
  }

  void consider(const Mixture& mixture, double floor) {
    const auto cost = [](const Mixture& one, double variance) {
      return variance * (4 + static_cast<double>(one.size()));
    };
    const double variance = std::max(floor, relative_variance(mixture));
    if (best_.empty() || cost(mixture, variance) < cost(best_, variance_))
      std::tie(best_, variance_, variance_floor_) = std::tuple(mixture, variance, floor);
  }

  /// The sample of the event that tells most about it. A sample that misses part of the event gives
  /// too small a probability, so each is judged by a lower bound on that.
  const WeightedCloud& best_sample() const {
    const WeightedCloud* best = &descended_;
    double bound = descent_.probability * std::exp(-3 * descent_.log_error);
    for (const WeightedCloud& sample : drawn_) {
      const double size = sample.effective_size();
      const double own = sample.probability() * std::exp(-3 / std::sqrt(size));
      if (own > bound && (size >= fewest_effective || own > 10 * bound))
        std::tie(best, bound) = std::pair(&sample, own);
    }
    return *best;
  }

  /// Of one draw, judged by whichever sample of the event shows the mixture at its worst.
  double relative_variance(const Mixture& mixture) const {
    double worst = second_moment(mixture, descended_);
    for (const WeightedCloud& sample : drawn_)
      worst = std::max(worst, second_moment(mixture, sample));
    const double variance = worst / std::pow(best_sample().probability(), 2);
    return std::isnan(variance) ? HUGE_VAL : variance;
  }

  /// A score's mean square is 1 in the model. In the event it is more, for those that drive it.
  static void describe_inputs(const WeightedCloud& event, const SteeredInputs& inputs,
                              Steering& steering) {
    const double probability = event.probability();
    i64 first = 0;
    for (const auto& [name, size] : inputs) {
      double excess = -static_cast<double>(size);
      for (std::size_t i = 0; i < event.points.size(); ++i) {
        for (const double z : event.points.point(i).subspan(first, size))
          excess += event.masses[i] / probability * z * z;
      }
      first += size;
      steering.inputs.push_back(name);
      steering.shares.push_back(std::max(excess, 0.0));
    }
    const double total = std::accumulate(steering.shares.begin(), steering.shares.end(), 0.0);
    for (double& share : steering.shares) share /= total;
  }

  Explorer explorer_;
  u64 batch_;
  u64 samples_;
  Descent descent_;
  WeightedCloud descended_;
  Cloud scattered_;
  /// A sample from each mixture that was fitted, and the best mixture with its relative variance.
  std::vector<WeightedCloud> drawn_;
  Mixture best_;
  double variance_ = HUGE_VAL;
  double variance_floor_ = 1;
};

}  // namespace

u64 search_batch(u64 dimensions, u64 samples) {
  constexpr u64 most_scores = 1 << 23;
  return round_factor *
         std::clamp<u64>(std::min(samples / 512, most_scores / round_factor / dimensions), 32,
                         2048);
}

Steering search(const Explorer::Evaluate& evaluate, const SteeredInputs& inputs, u64 samples,
                bool may_anneal) {
  u64 dimensions = 0;
  for (const auto& input : inputs) dimensions += input.second;
  return Search(evaluate, dimensions, samples).steering(inputs, may_anneal);
}

}  // namespace tombola
