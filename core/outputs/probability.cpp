#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/error_bars.hpp"

namespace tombola {
namespace {

class Probability : public Reducer {
 public:
  Probability() = default;
  Probability(const Request& request, const Term& condition) {
    wiring.arguments = gather_items(request, {condition});
    varies_ = request.graph()[condition.node].varies;
    wire_hits(1);
    has_error_bar = true;
  }

 private:
  static constexpr u64 fewest_hits = 10;

  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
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

  bool varies_ = true;
};

}  // namespace

std::unique_ptr<Reducer> probability_of(const Request& request, const Term& condition) {
  return std::make_unique<Probability>(request, condition);
}

std::unique_ptr<Reducer> make_probability(const Request* given) {
  if (given == nullptr) return std::make_unique<Probability>();
  const Request& request = *given;
  const Term condition = request.values("condition");
  if (!request.graph()[condition.node].truth) {
    fail(request.arguments["condition"].position,
         "probability takes a condition, such as x > 0; for the average of a number, use mean");
  }
  return probability_of(request, condition);
}

}  // namespace tombola
