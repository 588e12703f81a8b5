#include "core/ir/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/ir/operations.hpp"

namespace tombola {
namespace {

bool is_whole(double x) { return x == std::floor(x) && std::fabs(x) <= 0x1p53; }

bool is_discrete(const Node& node) {
  return node.is_boolean() || node.op == Op::order || node.op == Op::count_below ||
         node.op == Op::count_at_most || node.op == Op::counter || node.is(Reduction::argmin) ||
         node.has(Function::discrete);
}

bool folds(const Node& node, Reduction reduction) {
  return (node.op == Op::reduce || node.op == Op::scan) && node.reduction == reduction;
}

bool accumulates(const Node& node) {
  return node.op == Op::product || node.op == Op::triangular_product || node.op == Op::mean ||
         node.op == Op::scatter_add || folds(node, Reduction::sum);
}

bool factorises(const Node& node) {
  return node.op == Op::call && node.function->shape.takes_lanes();
}

bool rounds(const Node& node) {
  return node.op == Op::constant || node.op == Op::map || node.op == Op::call ||
         node.op == Op::reduce || node.op == Op::scan || accumulates(node);
}

/// The nodes whose values are rounded to single precision, where they are made or where they are read.
/// A model in single precision also has parts in double, such as the logarithm of a probability.
std::set<NodeId> rounded_to_single(const Graph& graph, NodeId root) {
  std::set<NodeId> found;
  const std::vector<NodeId> nodes = graph.ancestry({root});
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const Node& node = graph[*id];
    if (node.element == Element::f32 ||
        (found.contains(*id) && (node.constant() || !rounds(node)))) {
      found.insert(*id);
      found.insert(node.operands.begin(), node.operands.end());
    }
  }
  return found;
}

/// Whether its result is one of its operands, or of their items.
bool chooses(const Node& node) {
  return node.is(Fn::minimum) || node.is(Fn::maximum) || node.is(Fn::clip) || node.is(Fn::where) ||
         folds(node, Reduction::minimum) || folds(node, Reduction::maximum);
}

/// Whether a small change of its operands might change it by a step, as with % or a plugin.
bool may_jump(const Node& node) {
  return node.op == Op::call || node.has(Function::jumps) || node.is(Fn::power) ||
         (node.op == Op::map && !node.has(Function::keeps_whole));
}

/// How many ulps of error an operation is allowed. A one-pass variance may lose one for each item.
double ulps_of(const Graph& graph, const Node& node) {
  // Nothing is known of the arithmetic in an outside model, so it may lose five digits.
  if (node.calls_outside()) return 0x1p16;
  if (node.op == Op::constant || node.op == Op::map || node.op == Op::call) return 2;
  const bool is_product = node.op == Op::product || node.op == Op::triangular_product;
  const double terms = std::max<double>(graph[node.operands[is_product ? 1 : 0]].shape.rows, 1);
  return 2 + (node.is(Reduction::squared_deviations) ? terms : std::log2(terms));
}

/// The size that each item's error goes with. Where the observed data have small items, another
/// sample may have two large ones that cancel, as 1000.1 - 999.8 ties with 0.1 + 0.2. So an item
/// takes on the error of its column's second largest, within reason.
Value size_for_rounding(const Value& data) {
  constexpr double most_growth = 0x1p16;
  Value sizes = data;
  const i64 columns = data.shape.columns;
  for (i64 j = 0; j < columns; ++j) {
    double largest = 0;
    double second = 0;
    for (i64 at = j; at < data.shape.size(); at += columns) {
      const double size = sizes.items[at] = std::fabs(data.items[at]);
      if (!std::isfinite(size)) continue;
      second = std::max(second, std::min(size, largest));
      largest = std::max(size, largest);
    }
    for (i64 at = j; at < data.shape.size(); at += columns)
      sizes.items[at] = std::max(sizes.items[at], std::min(second, most_growth * sizes.items[at]));
  }
  return sizes;
}

/// For each item, the size of the largest in its column.
Value column_sizes(Value x) {
  std::vector<double> largest(x.shape.columns);
  for (i64 at = 0; at < x.shape.size(); ++at) {
    double& own = largest[at % x.shape.columns];
    own = std::max(own, std::fabs(x.items[at]));
  }
  for (i64 at = 0; at < x.shape.size(); ++at) x.items[at] = largest[at % x.shape.columns];
  return x;
}

/// Evaluates from the data up, adding to each result an error of the size that rounding gives it.
/// A jump is not a rounding error, so comparisons, ranks and the like keep their plain values.
class DisturbedEvaluator : public Evaluator {
 public:
  DisturbedEvaluator(const Graph& graph, const Given& given, Evaluator& plain,
                     std::set<NodeId> singles, u64 seed)
      : Evaluator(graph, given), singles_(std::move(singles)), random_(seed) {
    twin = &plain;
  }

 private:
  SharedValue fresh_value(NodeId id) override {
    const Node& node = graph()[id];
    if (is_discrete(node)) return twin->value(id);
    if (factorises(node)) return with_backward_error(id);
    if (!rounds(node)) return compute(node);

    const SharedValue plain = twin->value(id);
    Value result = may_jump(node) ? without_jumps(node, *plain) : *compute(node);
    const bool is_data = node.op == Op::constant;
    const Value scale =
        is_data ? size_for_rounding(result) : (accumulates(node) ? size_of_terms(node) : result);
    const double ulps = ulps_of(graph(), node);
    const double epsilon = singles_.contains(id) && !node.calls_outside() ? 0x1p-23 : 0x1p-52;
    // Whole numbers that are made from whole numbers have no error.
    const bool divides =
        may_jump(node) || node.op == Op::mean || node.is(Reduction::squared_deviations);
    const bool keeps_whole =
        is_data ? node.is_whole() : node.has(Function::keeps_whole) || !divides;
    for (std::size_t i = 0; i < result.items.size(); ++i) {
      double& x = result.items[i];
      const bool is_exact = keeps_whole && x == plain->items[i] && is_whole(x);
      if (!is_exact && std::isfinite(scale.items[i]))
        x += epsilon * ulps * noise() * scale.items[i];
    }
    add_hidden_errors(node, result);
    return std::make_shared<const Value>(std::move(result));
  }

  double noise() { return std::uniform_real_distribution<double>(-1, 1)(random_); }

  /// A factorisation gives the exact answer for slightly different operands, even if they are whole
  /// numbers. So its error grows with the matrix's condition, and does not vanish where it gives 0.
  SharedValue with_backward_error(NodeId id) {
    const Node& node = graph()[id];
    const i64 rows = graph()[node.operands[0]].shape.rows;
    const i64 columns = graph()[node.operands[0]].shape.columns;
    const double error =
        0x1p-52 * (2 + static_cast<double>(columns) + std::log2(static_cast<double>(rows)));
    std::vector<SharedValue> operands;
    for (const SharedValue& operand : operands_of(node)) {
      Value moved = *operand;
      // Reflections, which solve a tall system, spread the error of a column's items over them all.
      const Value sizes = rows > columns ? column_sizes(moved) : size_for_rounding(moved);
      for (std::size_t i = 0; i < moved.items.size(); ++i)
        moved.items[i] += error * noise() * sizes.items[i];
      operands.push_back(std::make_shared<const Value>(std::move(moved)));
    }
    return std::make_shared<const Value>(apply_operation(node, operands));
  }

  /// The node's value when its operands' errors are multiplied by `factor`.
  Value at_errors_times(const Node& node, double factor) {
    std::vector<SharedValue> operands;
    for (const NodeId id : node.operands) {
      Value moved = *twin->value(id);
      const SharedValue disturbed = value(id);
      for (std::size_t i = 0; i < moved.items.size(); ++i) {
        const double error = disturbed->items[i] - moved.items[i];
        if (std::isfinite(error)) moved.items[i] += factor * error;
      }
      operands.push_back(std::make_shared<const Value>(std::move(moved)));
    }
    return apply_operation(node, operands);
  }

  /// A change that grows with the operands' errors is rounding. One that does not is a jump, and
  /// is replaced by the change in the opposite direction, or else by none.
  Value without_jumps(const Node& node, const Value& plain) {
    Value result = plain;
    for (const double side : {-1, 1}) {
      const Value near = at_errors_times(node, side);
      const Value far = at_errors_times(node, 1024 * side);
      for (std::size_t i = 0; i < plain.items.size(); ++i) {
        const double change = std::fabs(near.items[i] - plain.items[i]);
        if (change > 0 && std::isfinite(change) &&
            std::fabs(far.items[i] - plain.items[i]) >= 2 * change) {
          result.items[i] = near.items[i];
        }
      }
    }
    return result;
  }

  /// A sum's error goes with the size of its terms, however they cancel.
  Value size_of_terms(const Node& node) {
    std::vector<SharedValue> sizes;
    for (const SharedValue& operand : operands_of(node)) {
      Value size = *operand;
      for (double& x : size.items) x = std::fabs(x);
      sizes.push_back(std::make_shared<const Value>(std::move(size)));
    }
    return apply_operation(node, sizes);
  }

  /// In max(gap, 0) with a negative gap, the gap's error is hidden. But another sample's gap may be
  /// 0 but for that error, which makes it a tie. So a choice takes on the error of every operand
  /// that could cancel, and so does a product with a factor that is 0 in this sample.
  void add_hidden_errors(const Node& node, Value& result) {
    if (!node.varies || !(chooses(node) || node.is(Fn::multiply))) return;
    for (const NodeId id : node.operands) {
      if (!graph()[id].varies || !may_cancel(id)) continue;
      const SharedValue plain = twin->value(id);
      const SharedValue disturbed = value(id);
      Value errors = *plain;
      for (std::size_t i = 0; i < errors.items.size(); ++i) {
        const double error = std::fabs(disturbed->items[i] - plain->items[i]);
        // An operand that has lost most of its digits, such as 1/gap, says nothing of other samples.
        errors.items[i] = error < 1e-4 * std::fabs(plain->items[i]) ? error : 0;
      }
      Node spread;
      spread.op = node.op == Op::map ? Op::broadcast : node.op;
      spread.shape = node.shape;
      spread.reduction = Reduction::maximum;
      errors =
          apply_operation(spread, std::array{std::make_shared<const Value>(std::move(errors))});
      for (std::size_t i = 0; i < errors.items.size(); ++i) {
        if (chooses(node) || result.items[i] == 0) result.items[i] += noise() * errors.items[i];
      }
    }
  }

  /// Whether its error stays as large where its value is near 0. A product of probabilities has an
  /// error in proportion to its value instead, however small that is.
  bool may_cancel(NodeId id) {
    if (const auto found = cancels_.find(id); found != cancels_.end()) return found->second;
    const Node& node = graph()[id];
    if (node.constant() || is_discrete(node) || node.has(Function::never_cancels)) return false;
    const auto cancels = [&](NodeId one) { return may_cancel(one); };
    return cancels_[id] = accumulates(node) || factorises(node) || node.op == Op::state ||
                          node.has(Function::may_cancel) ||
                          std::ranges::any_of(node.operands, cancels);
  }

  std::set<NodeId> singles_;
  std::mt19937_64 random_;
  std::map<NodeId, bool> cancels_;
};

}  // namespace

std::vector<double> rounding_reach(const Graph& graph, NodeId id, const Given& given) {
  Evaluator plain(graph, given);
  const SharedValue exact = plain.value(id);
  const std::set<NodeId> singles = rounded_to_single(graph, id);
  std::vector<double> reach(exact->items.size());
  // The chance that all trials move an item less than a quarter of what they might is 0.25^6.
  constexpr int trials = 6;
  constexpr double margin = 4;
  for (int trial = 0; trial < trials; ++trial) {
    const SharedValue moved = DisturbedEvaluator(graph, given, plain, singles, trial).value(id);
    for (std::size_t i = 0; i < reach.size(); ++i) {
      const double distance = std::fabs(moved->items[i] - exact->items[i]);
      if (std::isfinite(distance)) reach[i] = std::max(reach[i], margin * distance);
    }
  }
  return reach;
}

}  // namespace tombola
