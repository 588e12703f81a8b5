// The shares of one replicate, scaled up, are one draw of all the inputs' errors together. The formula
// is computed with the inputs moved each way by every such draw, and its error is the root mean square
// of how far it moves. For a linear formula that is the delta method, with covariances from the
// replicates. Unlike the delta method, it also sees a kink or a bend within the errors.
#include "core/estimate/propagation.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/estimate/error_bars.hpp"
#include "core/ir/evaluate.hpp"
#include "tombola/random.hpp"

namespace tombola {
namespace {

using Numbers = std::vector<double>;

/// A divisor is taken as possibly 0 within so many of its standard errors.
constexpr double pole_reach = 3;
/// With fewer replicates, quasi-random points too often leave one of them far from the rest.
constexpr std::size_t fewest_judged_shares = 32;
constexpr u64 sign_patterns = 16;

bool is_uncertain(const Estimate& input) { return !(input.low == input.high); }

/// The estimates by which the formula divides, or which it raises to a negative power.
std::vector<NodeId> divisors_in(const Graph& graph, NodeId formula) {
  std::set<NodeId> divisors;
  for (const NodeId id : graph.reachable({formula})) {
    const Node& node = graph[id];
    if (node.is(Fn::divide)) divisors.insert(node.operands[1]);
    if (node.is(Fn::power) && graph[node.operands[1]].constant() &&
        graph[node.operands[1]].range.low < 0)
      divisors.insert(node.operands[0]);
  }
  std::erase_if(divisors,
                [&](NodeId id) { return !graph[id].varies || !graph[id].regions.empty(); });
  return {divisors.begin(), divisors.end()};
}

class Propagation {
 public:
  Propagation(const Derived& formula, std::vector<Estimate> inputs)
      : formula_(formula),
        graph_(*formula.graph),
        leaves_(formula.leaves()),
        roots_(divisors_in(graph_, formula.node)),
        inputs_(std::move(inputs)) {
    roots_.insert(roots_.begin(), formula.node);
    values_ = at([](const Estimate& input) { return input.value; });
  }

  std::vector<Estimate> estimates() {
    std::vector<Estimate> found = from_replicates();
    const std::vector<bool> near_pole = divides_by_zero(found);
    found.resize(graph_[formula_.node].shape.size());
    judge_cancelling(found);
    use_own_intervals(found);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (near_pole[i]) found[i] = without_error(i, Doubt::near_pole);
      if (formula_.jumps && found[i].std_error != 0) found[i] = without_error(i, Doubt::may_jump);
    }
    inherit(found);
    return found;
  }

 private:
  /// The items of the formula and then of its divisors, if each input has the value `choose(input)`.
  template <class F> Numbers at(F choose, Given given = {}) const {
    auto input = inputs_.begin();
    for (const NodeId leaf : leaves_) {
      Value value{graph_[leaf].shape, Numbers(graph_[leaf].shape.size())};
      for (double& x : value.items) x = choose(*input++);
      given.emplace(leaf, std::make_shared<const Value>(std::move(value)));
    }
    Evaluator evaluator(graph_, std::move(given));
    Numbers items;
    for (const NodeId root : roots_)
      std::ranges::copy(evaluator.value(root)->items, std::back_inserter(items));
    return items;
  }

  u64 number_of(const Estimate& input) const { return &input - inputs_.data(); }

  /// Which items read an input that passes the test. NaN passes through every formula, so it tells.
  template <class F> std::vector<bool> reading(F test) const {
    std::vector<bool> reads(values_.size());
    if (std::ranges::none_of(inputs_, test)) return reads;
    const Numbers items =
        at([&](const Estimate& input) { return test(input) ? NAN : input.value; });
    for (std::size_t i = 0; i < reads.size(); ++i) reads[i] = std::isnan(items[i]);
    return reads;
  }

  /// For each item: how far it moves each way as the inputs move by `shift(input)`, as the half
  /// difference of the two and as the part that they have in common.
  template <class F> std::pair<Numbers, Numbers> moved_by(F shift) const {
    Numbers odd = at([&](const Estimate& input) { return input.value + shift(input); });
    Numbers even = at([&](const Estimate& input) { return input.value - shift(input); });
    for (std::size_t i = 0; i < odd.size(); ++i)
      std::tie(odd[i], even[i]) =
          std::pair((odd[i] - even[i]) / 2, (odd[i] + even[i]) / 2 - values_[i]);
    return {odd, even};
  }

  /// Each item's error if the inputs had independent errors of these sizes.
  Numbers independent_errors(double Estimate::* size) const {
    Numbers errors(values_.size());
    if (std::ranges::none_of(inputs_, [&](const Estimate& x) { return x.*size > 0; }))
      return errors;
    for (u64 pattern = 0; pattern < sign_patterns; ++pattern) {
      const auto [odd, even] = moved_by([&](const Estimate& input) {
        const double error = input.*size > 0 ? input.*size : 0;
        return random_coordinate(0, number_of(input), static_cast<int>(pattern)) < 0.5 ? -error
                                                                                       : error;
      });
      for (std::size_t i = 0; i < errors.size(); ++i)
        errors[i] = std::hypot(errors[i], odd[i], even[i]);
    }
    for (double& error : errors) error /= std::sqrt(double{sign_patterns});
    return errors;
  }

  std::vector<Estimate> from_replicates() const {
    std::size_t count = 0;
    for (const Estimate& input : inputs_) count = std::max(count, input.shares.size());
    const auto replicates = static_cast<double>(count);
    const double scale = replicates / std::sqrt(replicates - 1);
    const Numbers unshared = independent_errors(&Estimate::unshared_error);
    const Numbers binning = independent_errors(&Estimate::binning_error);
    std::vector<Estimate> found(values_.size());
    for (std::size_t r = 0; r < count; ++r) {
      const auto [odd, even] = moved_by([&](const Estimate& input) {
        return r < input.shares.size() && std::isfinite(input.shares[r]) ? scale * input.shares[r]
                                                                         : 0;
      });
      for (std::size_t i = 0; i < found.size(); ++i) {
        found[i].shares.push_back(odd[i] / scale);
        found[i].unshared_error =
            std::hypot(found[i].unshared_error, even[i] / std::sqrt(replicates));
      }
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      Estimate& one = found[i];
      one.value = values_[i];
      one.binning_error = binning[i];
      one.unshared_error = std::hypot(one.unshared_error, unshared[i]);
      set_error_from_shares(one);
      one.trusted = true;
    }
    return found;
  }

  /// Divisors that may be 0 become NaN, which then reaches the items that rest on them.
  std::vector<bool> divides_by_zero(const std::vector<Estimate>& found) const {
    Given divisors;
    auto next = found.begin() + graph_[formula_.node].shape.size();
    for (const NodeId id : std::span(roots_).subspan(1)) {
      Value value{graph_[id].shape, Numbers(graph_[id].shape.size())};
      for (double& x : value.items) {
        x = std::fabs(next->value) < pole_reach * next->std_error ? NAN : next->value;
        ++next;
      }
      if (has_nan(value)) divisors[id] = std::make_shared<const Value>(std::move(value));
    }
    std::vector<bool> divides;
    for (const double x : at([](const Estimate& input) { return input.value; }, divisors))
      divides.push_back(std::isnan(x));
    return divides;
  }

  /// Where the parts' errors cancel, what is left may rest on a few samples, or on none.
  void judge_cancelling(std::vector<Estimate>& found) const {
    const Numbers uncancelled = independent_errors(&Estimate::std_error);
    for (std::size_t i = 0; i < found.size() && !formula_.jumps; ++i) {
      Estimate& one = found[i];
      if (!(one.std_error < uncancelled[i] / 2)) continue;
      if (one.std_error == 0) {
        one = {one.value, 0, NAN, NAN, false, false, Doubt::never_differed};
      } else if (one.std_error > 1e-9 * uncancelled[i] &&
                 one.shares.size() >= fewest_judged_shares && rests_on_few(one.shares) &&
                 one.unshared_error < one.std_error / 2) {
        one.doubt = Doubt::few_samples;
        one.trusted = false;
      }
    }
  }

  /// Which items read one uncertain input alone: no bit of the inputs' numbers takes both values.
  std::vector<bool> reading_one() const {
    std::vector<bool> alone = reading(is_uncertain);
    for (u64 bit = 1; bit < inputs_.size(); bit *= 2) {
      const auto with_bit = [&](u64 wanted) {
        return reading(
            [&](const Estimate& x) { return is_uncertain(x) && (number_of(x) & bit) == wanted; });
      };
      const std::vector<bool> set = with_bit(bit);
      const std::vector<bool> clear = with_bit(0);
      for (std::size_t i = 0; i < alone.size(); ++i) alone[i] = alone[i] && !(set[i] && clear[i]);
    }
    return alone;
  }

  /// An item that only rises or falls with one input takes that input's own error and interval, which
  /// are known better than the replicates can tell.
  void use_own_intervals(std::vector<Estimate>& found) const {
    const std::vector<bool> alone = reading_one();
    if (formula_.jumps || std::ranges::count(alone, true) == 0) return;
    const auto towards = [&](double Estimate::* end, auto share) {
      return at([&](const Estimate& x) {
        return x.high > x.low ? std::lerp(x.value, x.*end, share(x)) : x.value;
      });
    };
    const auto ends = [&](auto share) {
      return std::array{towards(&Estimate::low, share), towards(&Estimate::high, share)};
    };
    const auto near = ends([](const Estimate& x) { return 2 * x.std_error / (x.high - x.low); });
    const auto far = ends([](const Estimate&) { return 1.0; });
    const auto beyond = ends([](const Estimate&) { return 1.5; });
    for (std::size_t i = 0; i < found.size(); ++i) {
      const double sign = far[1][i] < far[0][i] ? -1 : 1;
      const auto rises = [&](double a, double b) { return !(sign * a > sign * b); };
      if (!alone[i] || std::isnan(far[0][i] + far[1][i]) || !rises(beyond[0][i], far[0][i]) ||
          !rises(far[0][i], values_[i]) || !rises(values_[i], far[1][i]) ||
          !rises(far[1][i], beyond[1][i]))
        continue;
      found[i].std_error = std::fabs(near[1][i] - near[0][i]) / 2;
      std::tie(found[i].low, found[i].high) = std::minmax(far[0][i], far[1][i]);
    }
  }

  Estimate without_error(std::size_t item, Doubt doubt) const {
    return {values_[item], NAN, NAN, NAN, false, false, doubt};
  }

  /// What is doubtful or unknown of an input is so of the items that read it.
  void inherit(std::vector<Estimate>& found) const {
    const auto no_error = reading([](const Estimate& x) { return std::isnan(x.std_error); });
    const auto is_flat = [](const Estimate& x) { return x.doubt == Doubt::never_varied; };
    const auto flat = reading(is_flat);
    const auto no_interval =
        reading([&](const Estimate& x) { return std::isnan(x.low) && !is_flat(x); });
    const auto untrusted =
        reading([&](const Estimate& x) { return !x.trusted && !x.exempt && !is_flat(x); });
    const auto waiting = reading([&](const Estimate& x) { return is_flat(x) && !x.exempt; });
    const auto unsettled = reading([](const Estimate& x) { return !x.exempt; });
    const auto uncertain = reading(is_uncertain);
    std::set<Doubt> doubts;
    Doubt cause = Doubt::none;
    for (const Estimate& input : inputs_) {
      if (input.doubt != Doubt::none) doubts.insert(input.doubt);
      if (std::isnan(input.value)) cause = std::max(cause, input.doubt);
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      Estimate& one = found[i];
      if (!std::isfinite(one.value)) {
        one = unknown_estimate();
        one.doubt = cause == Doubt::none ? Doubt::undefined : cause;
      } else if (no_error[i] || (formula_.jumps && uncertain[i] && one.doubt == Doubt::none)) {
        one = without_error(i, Doubt::none);
      } else if (!std::isfinite(one.std_error) && one.doubt == Doubt::none) {
        one = without_error(i, Doubt::undefined);
      }
      // A sum over a profile that ends at 0 still has the error of its other items.
      const bool varies = one.std_error > 0;
      if (no_interval[i] || (flat[i] && !varies)) one.low = one.high = NAN;
      one.trusted = one.trusted && !untrusted[i] && (varies || !waiting[i]);
      one.exempt = !unsettled[i];
    }
    for (const Doubt doubt : doubts) {
      const std::vector<bool> reads = reading([&](const Estimate& x) { return x.doubt == doubt; });
      for (std::size_t i = 0; i < found.size(); ++i) {
        Doubt& own = found[i].doubt;
        if (!reads[i] || (own != Doubt::none && own != Doubt::part_never_varied)) continue;
        own = doubt == Doubt::never_varied && found[i].std_error > 0 ? Doubt::part_never_varied
                                                                     : doubt;
      }
    }
  }

  const Derived& formula_;
  const Graph& graph_;
  std::vector<NodeId> leaves_;
  std::vector<NodeId> roots_;
  std::vector<Estimate> inputs_;
  Numbers values_;
};

}  // namespace

std::vector<Estimate> propagated(const Derived& formula, std::vector<Estimate> inputs) {
  return Propagation(formula, std::move(inputs)).estimates();
}

}  // namespace tombola
