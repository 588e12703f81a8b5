#include "core/formula/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/formula/evaluator.hpp"

namespace tombola {
namespace {

bool is_whole(double x) { return x == std::floor(x) && std::fabs(x) <= 0x1p53; }

bool is_discrete(const Node& node) {
  return node.truth || node.op == Op::order || node.op == Op::search || node.op == Op::step ||
         (node.op == Op::map && node.function->has(Function::discrete));
}

bool accumulates(const Node& node) {
  return node.op == Op::product ||
         ((node.op == Op::reduce || node.op == Op::scan) && node.function->name == "+");
}

/// Whether its result is one of its operands, or of their items.
bool chooses(const Node& node) {
  const bool has_function = node.op == Op::map || node.op == Op::reduce || node.op == Op::scan;
  return has_function && (node.function->name == "minimum" || node.function->name == "maximum" ||
                          node.function->name == "clip" || node.function->name == "where");
}

/// Whether a small change of its operands might change it by a step, as with % or a plugin.
bool may_jump(const Node& node) {
  return node.op == Op::call ||
         (node.op == Op::map && (!node.function->has(Function::keeps_whole) ||
                                 node.function->has(Function::jumps) || node.is_map("^")));
}

/// Evaluates from the data up, adding to each result an error of the size that rounding gives it.
/// A jump is not a rounding error, so comparisons, ranks and the like keep their plain values.
class DisturbedEvaluator : public Evaluator {
 public:
  DisturbedEvaluator(const Graph& graph, const Given& given, Evaluator& plain, u64 seed)
      : Evaluator(graph, given), random_(seed) {
    twin = &plain;
  }

 private:
  SharedValue fresh_value(NodeId id) override {
    const Node& node = graph()[id];
    if (is_discrete(node)) return twin->value(id);
    const bool rounds = node.op == Op::constant || node.op == Op::map || node.op == Op::reduce ||
                        node.op == Op::scan || node.op == Op::product || node.op == Op::call;
    if (!rounds) return compute(node);

    const SharedValue plain = twin->value(id);
    Value result = may_jump(node) ? without_jumps(node, *plain) : *compute(node);
    const Value scale = accumulates(node) ? size_of_terms(node) : result;
    const bool has_terms = node.op != Op::constant && node.op != Op::map && node.op != Op::call;
    const double terms = has_terms ? graph()[node.arguments.back()].shape.rows : 1;
    const double ulps = 2 + std::log2(std::max(terms, 1.0));
    const double epsilon = graph().single_precision() ? 0x1p-23 : 0x1p-52;
    // Whole numbers that are made from whole numbers have no error.
    const bool keeps_whole = !may_jump(node) || node.is_map("%") || node.is_map("^");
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

  /// The node's value when its operands' errors are multiplied by `factor`.
  Value at_errors_times(const Node& node, double factor) {
    std::vector<SharedValue> operands;
    for (const NodeId id : node.arguments) {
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
    for (const SharedValue& argument : arguments_of(node)) {
      Value size = *argument;
      for (double& x : size.items) x = std::fabs(x);
      sizes.push_back(std::make_shared<const Value>(std::move(size)));
    }
    return apply_operation(node, sizes);
  }

  /// In max(gap, 0) with a negative gap, the gap's error is hidden. But another sample's gap may be
  /// 0 but for that error, which makes it a tie. So a choice takes on the error of every operand
  /// that could cancel, and so does a product with a factor that is 0 in this sample.
  void add_hidden_errors(const Node& node, Value& result) {
    if (!node.varies || !(chooses(node) || node.is_map("*"))) return;
    for (const NodeId id : node.arguments) {
      if (!graph()[id].varies || !may_cancel(id)) continue;
      const SharedValue plain = twin->value(id);
      const SharedValue disturbed = value(id);
      Value errors = *plain;
      for (std::size_t i = 0; i < errors.items.size(); ++i) {
        const double error = std::fabs(disturbed->items[i] - plain->items[i]);
        // An operand that has lost most of its digits, such as 1/gap, says nothing of other samples.
        errors.items[i] = error < 1e-4 * std::fabs(plain->items[i]) ? error : 0;
      }
      const Node spread{.op = node.op,
                        .shape = node.shape,
                        .function = &item_function(node.op == Op::map ? "number" : "maximum")};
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
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::any_of(names, [&](std::string_view name) { return node.is_map(name); });
    };
    if (node.constant() || is_discrete(node) || is_one_of({"exp", "normcdf", "erfc"})) return false;
    const auto cancels = [&](NodeId one) { return may_cancel(one); };
    return cancels_[id] = accumulates(node) || node.op == Op::lag || node.op == Op::history ||
                          is_one_of({"+", "-", "%", "log", "log2", "log10", "sin", "cos"}) ||
                          std::ranges::any_of(node.arguments, cancels);
  }

  std::mt19937_64 random_;
  std::map<NodeId, bool> cancels_;
};

}  // namespace

std::vector<double> rounding_reach(const Graph& graph, NodeId id, const Given& given) {
  Evaluator plain(graph, given);
  const SharedValue exact = plain.value(id);
  std::vector<double> reach(exact->items.size());
  // The chance that all trials move an item less than a quarter of what they might is 0.25^6.
  constexpr int trials = 6;
  constexpr double margin = 4;
  for (int trial = 0; trial < trials; ++trial) {
    const SharedValue moved = DisturbedEvaluator(graph, given, plain, trial).value(id);
    for (std::size_t i = 0; i < reach.size(); ++i) {
      const double distance = std::fabs(moved->items[i] - exact->items[i]);
      if (std::isfinite(distance)) reach[i] = std::max(reach[i], margin * distance);
    }
  }
  return reach;
}

}  // namespace tombola
