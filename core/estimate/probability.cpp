#include "core/estimate/archive.hpp"
#include "core/estimate/error_bars.hpp"
#include "core/estimate/estimators.hpp"

namespace tombola {
namespace {

class Probability : public Estimator {
 public:
  Probability(Subject subject, bool varies) : Estimator(std::move(subject)), varies_(varies) {
    accumulator = hits_accumulator(each_item(), 1);
    has_error_bar = true;
  }

 private:
  static constexpr u64 fewest_hits = 10;

  void exchange(Archive& archive) override {
    Estimator::exchange(archive);
    archive("varies", varies_);
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<Estimate> estimates;
    std::vector<u64> hits;
    for (i64 item = 0; item < item_count(); ++item) {
      const HitCounts counts = hit_counts(evidence, item, 0);
      estimates.push_back(proportion(evidence, counts));
      hits.push_back(counts.total_hits());
      const u64 used = counts.total_used();
      const bool is_rare = std::min(hits.back(), used - hits.back()) < fewest_hits;
      if (is_rare && varies_ && evidence.points != Points::cases)
        estimates.back().doubt = Doubt::few_hits;
      if (used == 0) estimates.back().doubt = Doubt::no_samples;
    }
    result.add_estimates(item_dimensions(), std::move(estimates));
    if (kind == "probability") result.add("hits", item_dimensions(), std::move(hits));
  }

  bool varies_;
};

}  // namespace

std::unique_ptr<Estimator> probability_estimator(Subject subject, bool varies) {
  return std::make_unique<Probability>(std::move(subject), varies);
}

}  // namespace tombola
