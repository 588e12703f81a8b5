#include "core/outputs/catalogue.hpp"
#include "core/outputs/error_bars.hpp"

namespace tombola {
namespace {

class Probability : public Reducer {
 public:
  Probability() = default;
  Probability(const Request& request, const Term& condition) {
    wiring.arguments = gather_items(request, {condition});
    wire_hits(1);
    has_error_bar = true;
  }

 private:
  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<Estimate> estimates;
    std::vector<u64> hits;
    for (i64 item = 0; item < item_count(); ++item) {
      const HitCounts counts = hit_counts(evidence, item, 0);
      estimates.push_back(proportion(evidence, counts));
      hits.push_back(counts.total_hits());
    }
    result.add_estimates(item_dimensions(), std::move(estimates));
    if (kind == "probability") result.add("hits", item_dimensions(), std::move(hits));
  }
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
