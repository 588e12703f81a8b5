// mean, with or without control variates.
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/moments.hpp"

namespace tombola {
namespace {

constexpr i64 most_controls = 12;

class Mean : public MomentReducer {
 public:
  Mean() = default;
  Mean(const Request& request, const Term& x) {
    std::vector<NodeId> variables = gather_items(request, {x});
    const bool controlled = request.arguments.find("control") != nullptr;
    if (controlled != (request.arguments.find("control_mean") != nullptr)) {
      fail(request.arguments.call().position, "control and control_mean must be given together");
    }
    if (controlled) add_controls(request, variables);
    wire_moments(request, variables, 1, controlled ? 2 : 1);
  }

 private:
  void add_controls(const Request& request, std::vector<NodeId>& variables) {
    Graph& graph = request.graph();
    const NodeId controls = request.values("control").node;
    const Value means = request.constant("control_mean");
    controls_shape_ = graph[controls].shape;
    if (controls_shape_.rank > 1 || controls_shape_.size() > most_controls ||
        means.shape != controls_shape_) {
      fail(request.arguments["control"].position,
           "control must be a number or a vector of up to {}, and "
           "control_mean the same, but they are {} and {}",
           most_controls, controls_shape_.described(), means.shape.described());
    }
    known_ = means.items;
    for (std::size_t k = 0; k < known_.size(); ++k) {
      if (!std::isfinite(known_[k]))
        fail(request.arguments["control_mean"].position, "control_mean must be finite");
      const NodeId one = controls_shape_.rank == 0
                             ? controls
                             : graph.gather(controls, graph.literal(static_cast<double>(k)));
      variables.push_back(graph.broadcast(one, shape));
    }
  }

  std::vector<double> coefficients(const MomentSums& sums) const {
    return regression_slopes(static_cast<int>(known_.size()), [&](int i, int j) {
      return i == j ? sums.variance(i) : sums.mean(sums.deviation(i) * sums.deviation(j));
    });
  }

  void exchange(Archive& archive) override {
    MomentReducer::exchange(archive);
    archive("known", known_);
    archive("controls", controls_shape_);
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<Estimate> estimates;
    std::vector<double> all_slopes;
    std::vector<double> saved;
    for (i64 item = 0; item < item_count(); ++item) {
      const MomentSums sums = sums_of(evidence, item);
      long double value = sums.mean_of(0);
      Polynomial residual = sums.deviation(0);
      if (!known_.empty()) {
        const bool usable = sums.used() > known_.size() + 1 && !evidence.partial;
        const std::vector<double> slopes =
            usable ? coefficients(sums) : std::vector<double>(known_.size());
        for (int k = 1; k <= static_cast<int>(known_.size()); ++k) {
          const long double excess = sums.mean_of(k, known_[k - 1]);
          // An enumeration is exact as it stands.
          if (evidence.points != Points::cases) value -= slopes[k - 1] * excess;
          residual = residual - sums.deviation(k) * slopes[k - 1];
        }
        all_slopes.insert(all_slopes.end(), slopes.begin(), slopes.end());
        saved.push_back(
            usable ? static_cast<double>(1 - sums.mean(residual * residual) / sums.variance(0))
                   : NAN);
      }
      estimates.push_back(
          judged(sums.estimate(value, residual), sums, item,
                 evidence.points == Points::random ? TailWeight::low : TailWeight::medium));
    }
    result.add_estimates(item_dimensions(), std::move(estimates));
    if (known_.empty()) return;
    result.add("coefficient",
               controls_shape_.rank == 0 ? item_dimensions()
                                         : item_dimensions() + Dimension{"control", known_.size()},
               std::move(all_slopes));
    result.add("variance_saved", item_dimensions(), std::move(saved));
  }

  std::vector<double> known_;
  Shape controls_shape_;
};

}  // namespace

std::unique_ptr<Reducer> make_mean(const Request* given) {
  if (given == nullptr) return std::make_unique<Mean>();
  const Request& request = *given;
  const Term x = request.values("x");
  // The mean of a condition is a count, and needs a count's error bars when hits are few.
  const bool is_count = request.graph()[x.node].truth && request.graph()[x.node].varies &&
                        request.arguments.find("control") == nullptr &&
                        request.arguments.find("control_mean") == nullptr;
  if (is_count) return probability_of(request, x);
  return std::make_unique<Mean>(request, x);
}

}  // namespace tombola
