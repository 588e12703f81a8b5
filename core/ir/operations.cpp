#include "core/ir/operations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/kernel/subset_rows.hpp"

namespace tombola {
namespace {

using Values = std::span<const SharedValue>;

void map_items(const Function& function, Values operands, Value& result) {
  struct Reader {
    const double* items;
    i64 row_stride;
    i64 column_stride;
  };
  std::vector<Reader> readers;
  for (const SharedValue& operand : operands) {
    Shape shape = operand->shape;
    if (shape.rank == 1 && result.shape.rank == 2) shape = Shape::matrix(1, shape.rows);
    readers.push_back(
        {operand->items.data(), shape.rows == 1 ? 0 : shape.columns, shape.columns == 1 ? 0 : 1});
  }
  std::vector<double> x(readers.size());
  double* out = result.items.data();
  for (i64 i = 0; i < result.shape.rows; ++i) {
    for (i64 j = 0; j < result.shape.columns; ++j) {
      for (std::size_t k = 0; k < x.size(); ++k) {
        x[k] = readers[k].items[i * readers[k].row_stride + j * readers[k].column_stride];
      }
      *out++ = function.evaluate(x.data());
    }
  }
}

/// Two passes, from the first item, so that equal items deviate by exactly 0.
double squared_deviations(const std::vector<double>& items) {
  double mean = 0;
  for (const double x : items) mean += (x - items[0]) / static_cast<double>(items.size());
  double sum = 0;
  for (const double x : items) sum += (x - items[0] - mean) * (x - items[0] - mean);
  return sum;
}

double place_of_least(const std::vector<double>& items) {
  if (items.empty() || std::ranges::any_of(items, [](double x) { return std::isnan(x); }))
    return NAN;
  return static_cast<double>(std::ranges::min_element(items) - items.begin());
}

double reduced(Reduction reduction, const std::vector<double>& items) {
  if (reduction == Reduction::argmin) return place_of_least(items);
  if (reduction == Reduction::squared_deviations) return squared_deviations(items);
  const Function& step = item_function(step_of(reduction));
  double total = identity_of(reduction);
  for (const double x : items) total = step.evaluate(std::array{total, x}.data());
  return total;
}

/// One number from the selected items of a column.
double summary_of(const Node& node, std::vector<double> items, Values operands) {
  if (node.op == Op::reduce) return reduced(node.reduction, items);
  const double second = operands[1]->items[0];
  if (node.op == Op::mean) {
    const std::array clipped{reduced(Reduction::sum, items) / second,
                             reduced(Reduction::minimum, items),
                             reduced(Reduction::maximum, items)};
    return item_function(Fn::clip).evaluate(clipped.data());
  }
  const bool is_known = second >= 0 && second < static_cast<double>(items.size()) &&
                        std::ranges::none_of(items, [](double x) { return std::isnan(x); });
  if (!is_known) return NAN;
  std::ranges::nth_element(items, items.begin() + std::lround(second));
  return items[std::lround(second)];
}

void summarise_columns(const Node& node, Values operands, Value& result) {
  const Value& x = *operands[0];
  const Value* const mask = node.mask() ? operands.back().get() : nullptr;
  for (i64 j = 0; j < x.shape.columns; ++j) {
    std::vector<double> items;
    for (i64 i = 0; i < x.shape.rows; ++i) {
      if (mask == nullptr || mask->items[i] != 0) items.push_back(x.items[i * x.shape.columns + j]);
    }
    result.items[j] =
        mask != nullptr && has_nan(*mask) ? NAN : summary_of(node, std::move(items), operands);
  }
}

void scan_columns(const Node& node, const Value& x, Value& result) {
  const Function& step = item_function(step_of(node.reduction));
  for (i64 at = 0; at < x.shape.size(); ++at) {
    const double before =
        at < x.shape.columns ? identity_of(node.reduction) : result.items[at - x.shape.columns];
    result.items[at] = step.evaluate(std::array{before, x.items[at]}.data());
  }
}

void sum_subsets(const Value& tables, const Value& labels, const Value& set, Value& result) {
  const i64 size = tables.shape.size() / result.shape.size();
  for (i64 k = 0; k < result.shape.size(); ++k) {
    for (i64 i = 0; i < labels.shape.rows; ++i) {
      const auto [row, bit] = subset_place(labels.shape.rows - 1 - i);
      const double label = labels.items[i];
      result.items[k] += std::isnan(label) ? NAN
                                           : set.items[std::lround(label)] *
                                                 tables.items[k * size + row * subset_row + bit];
    }
  }
}

void sort_columns(const Node& node, const Value& x, Value& result) {
  const i64 columns = x.shape.columns;
  std::vector<i64> order(x.shape.rows);
  for (i64 j = 0; j < columns; ++j) {
    const auto item = [&](i64 i) { return x.items[i * columns + j]; };
    std::iota(order.begin(), order.end(), 0);
    const bool is_unknown = std::ranges::any_of(order, [&](i64 i) { return std::isnan(item(i)); });
    if (!is_unknown) std::ranges::stable_sort(order, {}, item);
    for (i64 i = 0; i < x.shape.rows; ++i) {
      const double sorted = node.op == Op::sort ? item(order[i]) : static_cast<double>(order[i]);
      result.items[i * columns + j] = is_unknown ? NAN : sorted;
    }
  }
}

void search_columns(const Node& node, const Value& sorted, const Value& x, Value& result) {
  const i64 columns = sorted.shape.columns;
  for (i64 at = 0; at < x.shape.size(); ++at) {
    i64 low = 0;
    for (i64 high = sorted.shape.rows; low < high;) {
      const i64 middle = (low + high) / 2;
      const double item = sorted.items[middle * columns + at % columns];
      if (node.op == Op::count_below ? item < x.items[at] : item <= x.items[at]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    const bool is_unknown = std::isnan(x.items[at]) || std::isnan(sorted.items[at % columns]);
    result.items[at] = is_unknown ? NAN : static_cast<double>(low);
  }
}

void multiply(const Value& a, const Value& b, Value& result) {
  const i64 inner = b.shape.rows;
  const i64 columns = b.shape.columns;
  for (i64 i = 0; i < result.shape.size() / columns; ++i) {
    for (i64 k = 0; k < inner; ++k) {
      const double factor = a.items[i * inner + k];
      for (i64 j = 0; j < columns; ++j) {
        result.items[i * columns + j] += factor * b.items[k * columns + j];
      }
    }
  }
}

}  // namespace

Value apply_operation(const Node& node, Values operands) {
  if (node.shape.size() > most_items) {
    throw BadSize{node.shape.described() + " is too large for the host to compute"};
  }
  Value result{node.shape, std::vector<double>(node.shape.size())};
  auto out = result.items.begin();
  switch (node.op) {
    case Op::map:
      map_items(*node.function, operands, result);
      break;
    case Op::branch:
      map_items(item_function(Fn::where), operands, result);
      break;
    case Op::broadcast:
    case Op::assume:
      map_items(item_function(Fn::to_number), operands, result);
      break;
    case Op::reduce:
    case Op::mean:
    case Op::kth:
      summarise_columns(node, operands, result);
      break;
    case Op::scan:
      scan_columns(node, *operands[0], result);
      break;
    case Op::subset_sum:
      sum_subsets(*operands[0], *operands[1], *operands[2], result);
      break;
    case Op::scatter_add:
      if (has_nan(*operands[1])) return {node.shape, std::vector<double>(node.shape.size(), NAN)};
      for (i64 i = 0; i < operands[1]->shape.size(); ++i)
        result.items[std::lround(operands[1]->items[i])] += operands[0]->items[i];
      break;
    case Op::update:
      result = *operands[0];
      result.items[std::lround(operands[1]->items[0])] = operands[2]->items[0];
      break;
    case Op::held:
      for (const SharedValue& part : operands.subspan(1)) *out++ = part->items[0];
      break;
    case Op::sort:
    case Op::order:
      sort_columns(node, *operands[0], result);
      break;
    case Op::count_below:
    case Op::count_at_most:
      search_columns(node, *operands[0], *operands[1], result);
      break;
    case Op::gather:
      for (const double index : operands[1]->items) {
        const i64 width = operands[0]->shape.columns;
        out =
            std::isnan(index)
                ? std::fill_n(out, width, NAN)
                : std::copy_n(operands[0]->items.begin() + std::lround(index) * width, width, out);
      }
      break;
    case Op::reshape:
    case Op::stack:
      for (const SharedValue& part : operands) out = std::ranges::copy(part->items, out).out;
      break;
    case Op::transpose:
      for (i64 i = 0; i < node.shape.rows; ++i) {
        for (i64 j = 0; j < node.shape.columns; ++j) {
          *out++ = operands[0]->items[j * node.shape.rows + i];
        }
      }
      break;
    case Op::product:
    case Op::triangular_product:
      multiply(*operands[0], *operands[1], result);
      break;
    case Op::call:
      result.items = node.function->evaluate_call(operands);
      break;
    default:
      throw std::logic_error("the host was not given a value for an input");
  }
  return result;
}

}  // namespace tombola
