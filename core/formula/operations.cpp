#include "core/formula/operations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace tombola {
namespace {

using Values = std::span<const SharedValue>;

void map_items(const Function& function, Values arguments, Value& result) {
  struct Reader {
    const double* items;
    i64 row_stride;
    i64 column_stride;
  };
  std::vector<Reader> readers;
  for (const SharedValue& argument : arguments) {
    Shape shape = argument->shape;
    if (shape.rank == 1 && result.shape.rank == 2) shape = Shape::matrix(1, shape.rows);
    readers.push_back(
        {argument->items.data(), shape.rows == 1 ? 0 : shape.columns, shape.columns == 1 ? 0 : 1});
  }
  std::vector<double> x(readers.size());
  double* out = result.items.data();
  for (i64 i = 0; i < result.shape.rows; ++i) {
    for (i64 j = 0; j < result.shape.columns; ++j) {
      for (std::size_t k = 0; k < x.size(); ++k) {
        x[k] = readers[k].items[i * readers[k].row_stride + j * readers[k].column_stride];
      }
      *out++ = function.host(x.data());
    }
  }
}

void fold_rows(const Node& node, const Value& x, Value& result) {
  const i64 columns = x.shape.columns;
  std::vector<double> running(columns, identity_of(*node.function));
  for (i64 at = 0; at < x.shape.size(); ++at) {
    const std::array pair{running[at % columns], x.items[at]};
    running[at % columns] = node.function->host(pair.data());
    if (node.op == Op::scan) result.items[at] = running[at % columns];
  }
  if (node.op == Op::reduce) result.items = std::move(running);
}

void sort_columns(const Node& node, const Value& x, Value& result) {
  const i64 columns = x.shape.columns;
  std::vector<i64> order(x.shape.rows);
  for (i64 j = 0; j < columns; ++j) {
    const auto item = [&](i64 i) { return x.items[i * columns + j]; };
    std::iota(order.begin(), order.end(), 0);
    const bool spoilt = std::ranges::any_of(order, [&](i64 i) { return std::isnan(item(i)); });
    if (!spoilt) std::ranges::stable_sort(order, {}, item);
    for (i64 i = 0; i < x.shape.rows; ++i) {
      const double sorted = node.op == Op::sort ? item(order[i]) : static_cast<double>(order[i]);
      result.items[i * columns + j] = spoilt ? NAN : sorted;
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
      if (node.detail == 1 ? item < x.items[at] : item <= x.items[at]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    const bool spoilt = std::isnan(x.items[at]) || std::isnan(sorted.items[at % columns]);
    result.items[at] = spoilt ? NAN : static_cast<double>(low);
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

double identity_of(const Function& function) {
  if (function.name == "minimum") return HUGE_VAL;
  if (function.name == "maximum") return -HUGE_VAL;
  return function.name == "*" ? 1 : 0;
}

Value apply_operation(const Node& node, Values arguments) {
  if (node.shape.size() > most_items) {
    throw BadSize{node.shape.described() + " is too large for the host to compute"};
  }
  Value result{node.shape, std::vector<double>(node.shape.size())};
  auto out = result.items.begin();
  switch (node.op) {
    case Op::map:
      map_items(*node.function, arguments, result);
      break;
    case Op::rescue:
      map_items(item_function("where"), arguments, result);
      break;
    case Op::reduce:
    case Op::scan:
      fold_rows(node, *arguments[0], result);
      break;
    case Op::sort:
    case Op::order:
      sort_columns(node, *arguments[0], result);
      break;
    case Op::search:
      search_columns(node, *arguments[0], *arguments[1], result);
      break;
    case Op::gather:
      for (const double index : arguments[1]->items) {
        const i64 width = arguments[0]->shape.columns;
        out =
            std::isnan(index)
                ? std::fill_n(out, width, NAN)
                : std::copy_n(arguments[0]->items.begin() + std::lround(index) * width, width, out);
      }
      break;
    case Op::reshape:
    case Op::stack:
      for (const SharedValue& part : arguments) out = std::ranges::copy(part->items, out).out;
      break;
    case Op::transpose:
      for (i64 i = 0; i < node.shape.rows; ++i) {
        for (i64 j = 0; j < node.shape.columns; ++j) {
          *out++ = arguments[0]->items[j * node.shape.rows + i];
        }
      }
      break;
    case Op::product:
      multiply(*arguments[0], *arguments[1], result);
      break;
    case Op::call:
      result.items = node.function->host_call(arguments);
      break;
    default:
      throw std::logic_error("the host was not given a value for an input");
  }
  return result;
}

}  // namespace tombola
