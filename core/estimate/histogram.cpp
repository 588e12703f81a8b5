#include <algorithm>
#include <numeric>

#include "core/estimate/archive.hpp"
#include "core/estimate/estimators.hpp"
#include "core/kernel/accumulators/tally.hpp"

namespace tombola {
namespace {

class Histogram : public Estimator {
 public:
  Histogram(Subject subject, std::vector<HistogramAxis> axes, bool sums_weights)
      : Estimator(std::move(subject)), axes_(std::move(axes)), sums_weights_(sums_weights) {
    std::vector<AxisBins> bins;
    for (const HistogramAxis& axis : axes_) {
      bins.push_back({axis.bins(), axis.is_even()});
      slots_ *= axis.bins() + 2;
      automatic_ = automatic_ || axis.needs_range();
    }
    accumulator = histogram_accumulator(each_item(), bins, sums_weights);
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
    Estimator::exchange(archive);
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
    if (sums_weights_) return Estimator::used(evidence, item);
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
  bool sums_weights_;
  bool automatic_ = false;
};

}  // namespace

std::unique_ptr<Estimator> histogram_estimator(Subject subject, std::vector<HistogramAxis> axes,
                                               bool sums_weights) {
  return std::make_unique<Histogram>(std::move(subject), std::move(axes), sums_weights);
}

}  // namespace tombola
