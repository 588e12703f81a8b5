#include "core/front/steered_scores.hpp"

#include <numeric>

#include "core/front/rare_event.hpp"
#include "core/ir/rewrite.hpp"
#include "core/rare/annealing.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Some samples are not steered, and some only halfway. So no likelihood ratio is large, and outputs
/// are estimated everywhere between the usual and the event.
constexpr std::array stage_shares{0.1, 0.1, 0.8};

class Steerer {
 public:
  explicit Steerer(Plan& plan) : graph_(plan.graph), rare_(plan.rare.value()), in_double_(graph_) {}

  std::vector<NodeId> proposal() {
    const Symbolic spread = of(graph_.given(0, {}));
    std::vector<Symbolic> scores;
    for_each_input([&](Symbolic normal, i64 first) {
      scores.push_back(bounded(
          normal.map(Fn::multiply_add, spread, of(graph_.given(1 + first, normal->shape)))));
    });
    std::vector<NodeId> nodes{margin_at(scores).id};
    for (const Symbolic z : scores) nodes.push_back(z.id);
    return nodes;
  }

  std::map<NodeId, NodeId> plain() const { return {{rare_.ratio, graph_.literal(1)}}; }

  // A component's density over the model's is exp(l) over a constant, where l = m z - (p - 1) z z/2
  // for its precision p, and m is p times its mean. Halfway to it is exp(l/2), which is normal too.
  std::map<NodeId, NodeId> by_mixture(const Mixture& mixture) {
    const auto dimensions = static_cast<double>(mixture[0].mean.size());
    std::vector<double> shares{stage_shares[0]};
    std::vector<double> owners{0};
    std::vector<double> pulls{0};
    std::vector<double> spreads{1};
    std::vector<double> bends;
    std::vector<double> offsets;
    std::array<std::vector<double>, 2> factors;
    for (const Component& one : mixture) {
      const double precision = 1 / (one.scale * one.scale);
      const double length =
          precision * precision *
          std::inner_product(one.mean.begin(), one.mean.end(), one.mean.begin(), 0.0);
      std::array<double, 2> log_constants{};
      for (const int stage : {1, 2}) {
        const double way = stage / 2.0;
        const double own_precision = 1 + way * (precision - 1);
        log_constants[stage - 1] =
            (way * way * length / own_precision - dimensions * std::log(own_precision)) / 2;
        shares.push_back(shares.back() + one.share * stage_shares[stage]);
        owners.push_back(static_cast<double>(bends.size()));
        pulls.push_back(2 * way / own_precision);
        spreads.push_back(1 / std::sqrt(own_precision));
      }
      bends.push_back((1 - precision) / 4);
      offsets.push_back(-log_constants[1] / 2);
      factors[0].push_back(one.share * stage_shares[1] *
                           std::exp(log_constants[1] / 2 - log_constants[0]));
      factors[1].push_back(one.share * stage_shares[2]);
    }
    const Symbolic choice = chosen(std::move(shares));
    const Symbolic spread = item(spreads, choice);
    const Symbolic pull = item(owners, choice)
                              .equals(of(graph_.counting(std::ssize(mixture))))
                              .chooses(item(pulls, choice), 0);

    std::vector<Symbolic> scores;
    Symbolic exponents = numbers(offsets);
    Symbolic squares = exponents.like(0);
    for_each_input([&](Symbolic normal, i64 first) {
      const Symbolic slopes = half_slopes(mixture, first, normal->shape);
      const Symbolic centre = of(graph_.reshape(graph_.product(pull.id, slopes.id), normal->shape));
      const Symbolic z = scores.emplace_back(bounded(normal.map(Fn::multiply_add, spread, centre)));
      const bool is_number = z->shape.rank == 0;
      const NodeId flat = is_number ? z.id : graph_.flatten(z.id);
      exponents = is_number ? z.map(Fn::multiply_add, slopes, exponents)
                            : exponents + of(graph_.product(slopes.id, flat));
      squares = squares + (is_number ? z * z : of(graph_.product(flat, flat)));
    });
    const Symbolic root = squares.map(Fn::multiply_add, numbers(bends), exponents).map(Fn::exp);
    const Symbolic terms =
        root * root.map(Fn::multiply_add, numbers(factors[1]), numbers(factors[0]));
    return replacements(scores, (of(graph_.sum(terms.id)) + stage_shares[0]).inverse());
  }

  // The chain's weight is unbiased for the model's density times exp(t s), at its last tilt t. The
  // three stages' weights are then balanced as a mixture's are.
  std::map<NodeId, NodeId> by_annealing(const Annealing& plan) {
    const double cap = plan.scores.back();
    const std::vector last_tilts{0.0, std::max(cap, 0.0) / 2, plan.tilts.back()};
    std::vector<double> log_means;
    for (const double tilt : last_tilts) log_means.push_back(log_mean_tilt(tilt, cap));
    const Symbolic stage = chosen({stage_shares[0], 1 - stage_shares[2], 1});
    const Symbolic pace = item(last_tilts, stage) / number(plan.tilts.back());
    const NodeId loop = chain(plan, pace);
    const auto last = [&](std::size_t state) {
      return of(graph_.final_state(loop, static_cast<int>(state)));
    };
    std::vector<Symbolic> scores;
    for_each_input([&](Symbolic normal, i64) {
      scores.push_back(of(graph_.reshape(last(2 + scores.size()).id, normal->shape)));
    });
    const Symbolic densities = (last(0) * numbers(last_tilts) - numbers(log_means)).map(Fn::exp);
    const Symbolic balance =
        of(graph_.product(densities.id, numbers({stage_shares.begin(), stage_shares.end()}).id));
    return replacements(scores, (last(1) - item(log_means, stage)).map(Fn::exp) / balance);
  }

 private:
  Symbolic of(NodeId id) const { return {&graph_, id}; }
  Symbolic number(double x) const { return of(graph_.data({{}, {x}})); }
  Symbolic numbers(std::vector<double> items) const {
    const Shape shape = Shape::vector(std::ssize(items));
    return of(graph_.data({shape, std::move(items)}));
  }
  Symbolic item(const std::vector<double>& items, Symbolic index) const {
    return of(graph_.gather(numbers(items).id, index.id));
  }
  static Symbolic bounded(Symbolic z) { return z.map(Fn::clip, -furthest_score, furthest_score); }

  /// Calls `use` with each input's plain normal draws, and the place of the first among all the scores.
  template <class F> void for_each_input(F use) const {
    i64 first = 0;
    for (const NodeId id : rare_.scores) {
      use(of(id), first);
      first += graph_[id].shape.size();
    }
  }

  /// The place of the first of some ascending shares that the steering's own coordinate is below.
  Symbolic chosen(std::vector<double> shares) const {
    const auto count = std::ssize(shares);
    shares.pop_back();
    return of(graph_.assume(graph_.search(numbers(std::move(shares)).id, rare_.coordinate, false),
                            Type::index({}, count)));
  }

  /// Half of each component's m, for one input: a vector for a number, and else a row for each.
  Symbolic half_slopes(const Mixture& mixture, i64 first, Shape shape) const {
    Value slopes{shape.rank == 0 ? Shape::vector(std::ssize(mixture))
                                 : Shape::matrix(std::ssize(mixture), shape.size()),
                 {}};
    for (const Component& one : mixture) {
      for (const double x : std::span(one.mean).subspan(first, shape.size()))
        slopes.items.push_back(x / (2 * one.scale * one.scale));
    }
    return of(graph_.data(std::move(slopes)));
  }

  std::map<NodeId, NodeId> replacements(const std::vector<Symbolic>& scores,
                                        std::optional<Symbolic> ratio = std::nullopt) const {
    std::map<NodeId, NodeId> all;
    for (std::size_t k = 0; k < scores.size(); ++k)
      all[rare_.scores[k]] = graph_.assume(scores[k].id, graph_[rare_.scores[k]]);
    if (ratio) all[rare_.ratio] = ratio->id;
    return all;
  }

  Symbolic margin_at(const std::vector<Symbolic>& scores) const {
    return of(substitute(graph_, rare_.margin, replacements(scores)));
  }

  /// The margin's normal score less the cap, by interpolation. An invalid margin has the least.
  Symbolic score_of(Symbolic margin, const Annealing& plan) const {
    const std::size_t gaps = plan.depths.size() - 1;
    std::vector<double> starts;
    std::vector<double> slopes;
    for (std::size_t k = 0; k < gaps; ++k) {
      starts.push_back(plan.scores[k] - plan.scores.back());
      slopes.push_back((plan.scores[k + 1] - plan.scores[k]) /
                       (plan.depths[k + 1] - plan.depths[k]));
    }
    const Symbolic least = number(plan.depths[0]);
    const Symbolic depth = margin.map(Fn::is_nan).chooses(least, (-margin).map(Fn::clip, least, 0));
    const Symbolic passed = of(
        graph_.search(numbers({plan.depths.begin(), plan.depths.end() - 1}).id, depth.id, false));
    const Symbolic gap = (passed - 1).map(Fn::safe_index, static_cast<double>(gaps));
    return (depth - item(plan.depths, gap))
        .map(Fn::multiply_add, item(slopes, gap), item(starts, gap));
  }

  /// Its states are the score, the log weight, and each input's scores. The first step has no tilt
  /// and a whole move, so it draws the start.
  NodeId chain(const Annealing& plan, Symbolic pace) const {
    const Symbolic step = of(graph_.counter(std::ssize(plan.tilts)));
    std::vector<double> rises(plan.tilts.size());
    std::adjacent_difference(plan.tilts.begin(), plan.tilts.end(), rises.begin());
    std::vector<double> pulls;
    for (const double move : plan.moves) pulls.push_back(std::sqrt(1 - move * move));
    Loop parts;
    const auto carry = [&](Shape shape) {
      parts.initial.push_back(graph_.literal(0));
      return of(parts.states.emplace_back(
          graph_.state(step.id, static_cast<int>(parts.states.size()), shape)));
    };
    const auto uniform = [&](Shape shape) {
      return of(graph_.fresh_coordinates(rare_.stream + static_cast<u32>(parts.states.size()), 0,
                                         {step.id}, shape));
    };
    const Symbolic score = carry({});
    const Symbolic log_weight = carry({});
    const Symbolic threshold = uniform({}).map(Fn::log);
    std::vector<Symbolic> proposed;
    for_each_input([&](Symbolic normal, i64) {
      const Shape flat = normal->shape.rank == 0 ? Shape() : Shape::vector(normal->shape.size());
      const Symbolic z = carry(flat);
      const Symbolic moved =
          bounded(z.map(Fn::multiply_add, item(pulls, step),
                        uniform(flat).map(Fn::norminv) * item(plan.moves, step)));
      proposed.push_back(of(graph_.reshape(moved.id, normal->shape)));
    });
    const Symbolic new_score = score_of(margin_at(proposed), plan);
    const Symbolic accepts =
        threshold.map(Fn::at_most, (new_score - score) * item(plan.tilts, step) * pace);
    parts.next = {accepts.chooses(new_score, score).id,
                  (log_weight + score * item(rises, step) * pace).id};
    for (const Symbolic z : proposed) {
      const NodeId state = parts.states[parts.next.size()];
      parts.next.push_back(
          accepts.chooses(of(graph_.reshape(z.id, graph_[state].shape)), of(state)).id);
    }
    return graph_.loop(step.id, parts);
  }

  Graph& graph_;
  const RareEvent& rare_;
  Graph::DoublePrecision in_double_;
};

}  // namespace

std::vector<NodeId> proposal_nodes(Plan& plan) { return Steerer(plan).proposal(); }

void apply_steering(Plan& plan, Steering steering) {
  RareEvent& rare = plan.rare.value();
  Steerer steerer(plan);
  if (!steering.mixture.empty()) {
    rare.steered = steerer.by_mixture(steering.mixture);
  } else {
    rare.steered = steering.annealing.tilts.empty() ? steerer.plain()
                                                    : steerer.by_annealing(steering.annealing);
  }
  if (plan.samples < steering.evaluations + steering.evaluations_per_sample())
    fail({}, "cannot resume: the search alone took {} samples", with_commas(steering.evaluations));
  if (plan.samples != UINT64_MAX)
    plan.samples = (plan.samples - steering.evaluations) / steering.evaluations_per_sample();
  rare.steering = std::move(steering);
}

}  // namespace tombola
