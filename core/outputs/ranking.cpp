// min, max, top and bottom.
#include <algorithm>
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/ranking_kernel.hpp"
#include "core/plan/plan.hpp"

namespace tombola {
namespace {

constexpr double most_ranked = 10'000;

class Ranking : public Reducer {
 protected:
  Ranking() = default;
  Ranking(const Request& request, u64 k)
      : k_(k),
        sign_(request.arguments.call().is_call("min") || request.arguments.call().is_call("bottom")
                  ? -1
                  : 1) {
    const NodeId x = gather_items(request, {request.values("x")})[0];
    wiring.arguments = {sign_ > 0 ? x : request.graph().map("negative", {x})};
    wire("ranking", fmt::format("Ranking<{}, {}, {}>", item_count(), weighted, k), 2, 0);
    wiring.pooled = {
        {Segment::Kind::rankings, static_cast<u64>(item_count()), outputs::ranking_words(k)}};
  }

  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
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
  u64 k_ = 1;
  double sign_ = 1;
};

class Extreme : public Ranking {
 public:
  Extreme() = default;
  explicit Extreme(const Request& request) : Ranking(request, 1) {}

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
  Top() = default;
  explicit Top(const Request& request)
      : Ranking(request,
                request.lowering.whole_number(request.arguments["k"], "k", 1, most_ranked)),
        plan_(&request.plan) {
    const Formula* const show = request.arguments.find("show");
    if (show == nullptr) return;
    if (shape.rank != 0)
      fail(show->position, "show needs a single number to rank by, not {}", shape.described());
    for (const Formula& name :
         show->kind == Formula::Kind::vector ? show->parts : std::vector{*show}) {
      if (name.kind != Formula::Kind::name) {
        fail(name.position,
             "show takes names, as in show=[a, b]; give this formula a name in model");
      }
      if (std::ranges::count(shown_, name.text, &Shown::name) > 0)
        fail(name.position, "'{}' is shown twice", name.text);
      Term term = request.lowering.whole_array(name, "what is shown");
      if (!term.axes[0].labels) term.axes[0].labels = request.lowering.paired_labels(term.node);
      shown_.push_back({name.text, term});
    }
  }

 private:
  struct Shown {
    std::string name;
    Term term;
  };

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
    for (const Shown& one : shown_) nodes.push_back(one.term.node);
    std::vector<std::vector<double>> columns(nodes.size());
    for (const u64 sample : samples) {
      const Recording row = evidence.replay(nodes, sample, 1);
      for (std::size_t k = 0; k < nodes.size(); ++k)
        columns[k].insert(columns[k].end(), row[k].items.begin(), row[k].items.end());
    }
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const auto& [own_name, term] = shown_[k];
      Dimensions dimensions = dimensions_of(plan_->graph[term.node].shape, own_name + "_");
      if (term.axes[0].labels)
        result.add("show_labels/" + own_name, {dimensions[0]}, *term.axes[0].labels);
      dimensions.insert(dimensions.begin(), {"rank", samples.size()});
      if (term.is_text()) {
        result.add("show/" + own_name, dimensions, plan_->texts.texts(columns[k]));
      } else {
        result.add("show/" + own_name, dimensions, std::move(columns[k]));
      }
    }
  }

  const Plan* plan_ = nullptr;
  std::vector<Shown> shown_;
};

}  // namespace

std::unique_ptr<Reducer> make_extreme(const Request* request) { return make<Extreme>(request); }
std::unique_ptr<Reducer> make_top(const Request* request) { return make<Top>(request); }

}  // namespace tombola
