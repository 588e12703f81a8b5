#include "core/formula/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/formula/evaluator.hpp"

namespace tombola {
namespace {

/// Evaluates from the data up, adding to each result an error of the size that rounding gives it.
/// Comparisons, ranks and the like keep their undisturbed values: a jump is not a rounding error.
class DisturbedEvaluator : public Evaluator {
 public:
  DisturbedEvaluator(const Graph& graph, const Given& given, Evaluator& plain, u64 seed)
      : Evaluator(graph, given), plain_(&plain), random_(seed) {
    for (const auto& entry : given) exact_.insert({entry.first, true});
  }

 private:
  SharedValue fresh_value(NodeId id) override {
    const Node& node = graph()[id];
    if (is_exact(id)) return node.loops.empty() ? plain_->value(id) : compute(node);
    SharedValue result = compute(node);
    if (!rounds(node)) return result;

    Value disturbed = *result;
    const Value scale = node.op == Op::constant ? disturbed : magnitude(node, disturbed);
    const double ulps = node.op == Op::map ? 2 : 2 + std::log2(terms_of(node));
    std::uniform_real_distribution<double> error(-ulps, ulps);
    const double epsilon = graph().single_precision() ? 0x1p-23 : 0x1p-52;
    for (std::size_t i = 0; i < scale.items.size(); ++i) {
      if (std::isfinite(scale.items[i]))
        disturbed.items[i] += epsilon * error(random_) * scale.items[i];
    }
    return std::make_shared<const Value>(std::move(disturbed));
  }

  static bool accumulates(const Node& node) {
    return node.op == Op::product ||
           ((node.op == Op::reduce || node.op == Op::scan) && node.function->name == "+");
  }
  static bool rounds(const Node& node) {
    return node.op == Op::constant || node.op == Op::map || node.op == Op::reduce ||
           node.op == Op::scan || node.op == Op::product || node.op == Op::call;
  }
  double terms_of(const Node& node) const {
    if (node.op == Op::constant || node.op == Op::call) return 1;
    return static_cast<double>(std::max<i64>(graph()[node.arguments.back()].shape.rows, 1));
  }

  /// A sum's error goes with the size of its terms, however they cancel.
  Value magnitude(const Node& node, const Value& result) {
    if (!accumulates(node)) return result;
    std::vector<SharedValue> sizes;
    for (const SharedValue& argument : arguments_of(node)) {
      Value size = *argument;
      for (double& x : size.items) x = std::fabs(x);
      sizes.push_back(std::make_shared<const Value>(std::move(size)));
    }
    return apply_operation(node, sizes);
  }

  /// Whether it is discrete, or whole and made from whole numbers without rounding.
  bool is_exact(NodeId id) {
    if (const auto found = exact_.find(id); found != exact_.end()) return found->second;
    const Node& node = graph()[id];
    const auto whole = [](double x) {
      return !std::isfinite(x) || (x == std::floor(x) && std::fabs(x) <= 0x1p53);
    };
    const bool jumps = node.truth || node.op == Op::order || node.op == Op::search ||
                       node.op == Op::step ||
                       (node.op == Op::map && node.function->has(Function::discrete));
    const bool may_round = node.op == Op::history || node.op == Op::lag || node.op == Op::call ||
                           (node.op == Op::map && !node.function->has(Function::keeps_whole));
    const bool exact =
        jumps || (!may_round && std::ranges::all_of(node.arguments, [&](NodeId one) {
          return is_exact(one);
        }) && (!node.loops.empty() || std::ranges::all_of(plain_->value(id)->items, whole)));
    return exact_[id] = exact;
  }

  Evaluator* plain_;
  std::mt19937_64 random_;
  std::map<NodeId, bool> exact_;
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
