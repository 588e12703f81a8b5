// min, max, top and bottom.
#include "core/kernel/accumulators/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/estimate/archive.hpp"
#include "core/estimate/estimators.hpp"

namespace tombola {
namespace {

class Ranking : public Estimator {
 protected:
  Ranking(Subject subject, double sign, u64 k) : Estimator(std::move(subject)), k_(k), sign_(sign) {
    accumulator = ranking_accumulator(each_item(), k);
  }

  void exchange(Archive& archive) override {
    Estimator::exchange(archive);
    archive("k", k_);
    archive("sign", sign_);
  }

  /// Values with their samples, the best first.
  std::vector<std::pair<double, u64>> best(const Evidence& evidence, i64 item) const {
    std::vector<outputs::Ranked> entries;
    for (u64 i = 0; i < k_; ++i) {
      const outputs::Ranked entry =
          outputs::ranked_at(evidence.pooled + item * outputs::ranking_words(k_), i);
      if (entry.key != 0) entries.push_back(entry);
    }
    std::ranges::sort(entries, [](const auto& a, const auto& b) { return a.beats(b); });
    std::vector<std::pair<double, u64>> found;
    found.reserve(entries.size());
    for (const outputs::Ranked& entry : entries)
      found.emplace_back(sign_ * outputs::value_of(entry.key) + 0.0, entry.sample);
    return found;
  }

 private:
  u64 k_;
  double sign_;
};

class Extreme : public Ranking {
 public:
  Extreme(Subject subject, double sign) : Ranking(std::move(subject), sign, 1) {}

 private:
  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<double> values;
    std::vector<u64> samples;
    for (i64 item = 0; item < item_count(); ++item) {
      const auto found = best(evidence, item);
      values.push_back(found.empty() ? NAN : found[0].first);
      samples.push_back(found.empty() ? no_sample : found[0].second);
    }
    result.add("value", item_dimensions(), std::move(values));
    result.add("sample", item_dimensions(), std::move(samples));
  }
};

class Top : public Ranking {
 public:
  Top(Subject subject, double sign, u64 k, std::vector<Shown> shown)
      : Ranking(std::move(subject), sign, k), shown_(std::move(shown)) {}

 private:
  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<std::vector<std::pair<double, u64>>> lists;
    std::size_t length = 0;
    for (i64 item = 0; item < item_count(); ++item)
      length = std::max(length, lists.emplace_back(best(evidence, item)).size());
    std::vector<double> values;
    std::vector<u64> samples;
    for (auto& list : lists) {
      list.resize(length, {NAN, no_sample});
      for (const auto& [value, sample] : list) {
        values.push_back(value);
        samples.push_back(sample);
      }
    }
    const Dimension ranks{"rank", length};
    result.add("value", item_dimensions() + ranks, std::move(values));
    result.add("sample", item_dimensions() + ranks, samples);
    if (evidence.replay && !shown_.empty()) add_shown(evidence, samples, result);
    if (!evidence.shards.empty()) copy_shown(evidence.shards, samples, result);
  }

  /// The best of a run are among the best of their shards.
  static void copy_shown(const std::vector<const Result*>& shards, const std::vector<u64>& samples,
                         Result& result) {
    std::map<u64, std::pair<const Result*, std::size_t>> places;
    for (const Result* const shard : shards) {
      for (std::size_t rank = 0; rank < (*shard)["sample"].size(); ++rank)
        places[(*shard)["sample"].count(rank)] = {shard, rank};
    }
    for (Field field : shards[0]->fields) {
      if (field.name.starts_with("show_labels/")) result.fields.push_back(field);
      if (!field.name.starts_with("show/")) continue;
      field.keep_rows(0);
      for (const u64 sample : samples) {
        const auto& [shard, rank] = places.at(sample);
        field.append_rows((*shard)[field.name], rank, 1);
      }
      result.fields.push_back(std::move(field));
    }
  }

  void add_shown(const Evidence& evidence, const std::vector<u64>& samples, Result& result) const {
    std::vector<NodeId> nodes;
    nodes.reserve(shown_.size());
    for (const Shown& one : shown_) nodes.push_back(one.node);
    std::vector<std::vector<double>> columns(nodes.size());
    for (const u64 sample : samples) {
      const Recording row = evidence.replay(nodes, sample, 1);
      for (std::size_t k = 0; k < nodes.size(); ++k)
        columns[k].insert(columns[k].end(), row[k].items.begin(), row[k].items.end());
    }
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const Shown& one = shown_[k];
      Dimensions dimensions = dimensions_of(one.shape, one.name + "_");
      if (one.labels) result.add("show_labels/" + one.name, {dimensions[0]}, *one.labels);
      dimensions.insert(dimensions.begin(), {"rank", samples.size()});
      if (one.texts) {
        result.add("show/" + one.name, dimensions, one.texts(columns[k]));
      } else {
        result.add("show/" + one.name, dimensions, std::move(columns[k]));
      }
    }
  }

  std::vector<Shown> shown_;
};

}  // namespace

std::unique_ptr<Estimator> extreme_estimator(Subject subject, double sign) {
  return std::make_unique<Extreme>(std::move(subject), sign);
}

std::unique_ptr<Estimator> top_estimator(Subject subject, double sign, u64 k,
                                         std::vector<Shown> shown) {
  return std::make_unique<Top>(std::move(subject), sign, k, std::move(shown));
}

}  // namespace tombola
