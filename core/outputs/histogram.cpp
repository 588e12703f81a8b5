#include <algorithm>
#include <numeric>

#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/histogram_axis.hpp"
#include "core/outputs/kernel.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr i64 most_weighted_bins = i64{1} << 16;

class Histogram : public Reducer {
 public:
  Histogram() = default;
  explicit Histogram(const Request& request) {
    const Arguments& arguments = request.arguments;
    std::vector<Term> terms{request.values("x")};
    if (arguments.find("y") != nullptr) {
      terms.push_back(request.values("y"));
      if (!request.graph()[terms[1].node].varies && arguments["y"].keyword.empty()) {
        fail(arguments["y"].position,
             "a second argument is a second axis, but this is constant; for the number of bins "
             "write bins=");
      }
    }
    const auto count = static_cast<int>(terms.size());
    if (arguments.find("weight") != nullptr) terms.push_back(request.values("weight"));
    const std::vector<NodeId> nodes = gather_items(request, terms);
    sums_weights_ = weighted || arguments.find("weight") != nullptr;

    auto bins = static_cast<double>(item_count());
    for (int k = 0; k < count; ++k) {
      const HistogramAxis& axis = axes_.emplace_back(request, k, count);
      bins *= static_cast<double>(axis.bins());
      slots_ *= axis.bins() + 2;
      wiring.arguments.push_back(nodes[k]);
      if (axis.needs_range()) pilot_nodes.push_back(nodes[k]);
    }
    if (bins > static_cast<double>(sums_weights_ ? most_weighted_bins : most_bins)) {
      fail(arguments.position("bins"),
           "this makes {} bins; the limit is 2^26, or 2^16 with weights", number_text(bins));
    }
    automatic_ = !pilot_nodes.empty();
    const std::string types =
        axes_[0].type() + ", " + (count == 2 ? axes_[1].type() : "outputs::NoAxis");
    const auto all_slots = static_cast<u64>(item_count() * slots_);
    wiring.cost = 25 * count;
    if (sums_weights_) {
      wiring.arguments.insert(wiring.arguments.begin(), nodes.size() > axes_.size()
                                                            ? nodes.back()
                                                            : request.graph().literal(1));
      wire("histogram", fmt::format("WeightedHistogram<{}, {}, {}>", item_count(), weighted, types),
           2, 0);
      wiring.pooled = {{Segment::Kind::numbers, 4 * all_slots, sum_limbs}};
      wiring.cost += 200;
    } else {
      wire("histogram", fmt::format("Histogram<{}, {}>", item_count(), types), 1, 0);
      wiring.pooled = {{Segment::Kind::numbers, all_slots}};
      wiring.shared_counts = all_slots;
    }
  }

  void calibrate(const PilotValues& pilot) override {
    settings.clear();
    std::size_t next = 0;
    for (HistogramAxis& axis : axes_) {
      if (axis.needs_range()) axis.choose_range(pilot.at(next++));
      const std::vector<double> own = axis.settings();
      settings.insert(settings.end(), own.begin(), own.end());
    }
  }

 private:
  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
    archive("slots", slots_);
    archive("sums_weights", sums_weights_);
    archive("automatic", automatic_);
    u64 count = axes_.size();
    archive("axes", count);
    axes_.resize(std::min<u64>(count, 2));
    for (std::size_t k = 0; k < axes_.size(); ++k)
      axes_[k].exchange(archive, fmt::format("axis{}_", k));
  }

  u64 used(const Evidence& evidence, i64 item) const override {
    if (sums_weights_) return Reducer::used(evidence, item);
    return std::accumulate(evidence.pooled + item * slots_, evidence.pooled + (item + 1) * slots_,
                           u64{0});
  }

  /// `slots` holds the bins with those that catch what falls outside, as the results file does.
  void estimate(const Evidence& evidence, Result& result) const override {
    Dimensions dimensions = item_dimensions();
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const std::string prefix = axes_.size() == 1 ? "" : (k == 0 ? "x_" : "y_");
      const auto bins = static_cast<u64>(axes_[k].bins());
      dimensions.push_back({prefix + "bin", bins + 2});
      result.add(prefix + "edges", {{prefix + "edge", bins + 1}}, axes_[k].edges());
    }
    const i64 count = item_count() * slots_;
    if (sums_weights_) {
      std::array<std::vector<double>, 2> sums;
      for (i64 k = 0; k < 2 * count; ++k)
        sums[k % 2].push_back(static_cast<double>(exact_sum(evidence.pooled + k * sum_words)));
      result.add("slots", dimensions, std::move(sums[0]));
      result.add("variances", dimensions, std::move(sums[1]));
    } else {
      result.add("slots", dimensions, std::vector<u64>(evidence.pooled, evidence.pooled + count));
    }
    result.add("automatic_range", {}, std::vector<u64>{automatic_ ? 1U : 0U});
  }

  std::vector<HistogramAxis> axes_;
  /// For each item.
  i64 slots_ = 1;
  bool sums_weights_ = false;
  bool automatic_ = false;
};

}  // namespace

std::unique_ptr<Reducer> make_histogram(const Request* request) { return make<Histogram>(request); }

}  // namespace tombola
