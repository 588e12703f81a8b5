#include "core/plan/kernel_arguments.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/support/text.hpp"

namespace tombola {
namespace {

/// A GPU has 64 KB of constant memory, and a cache of a few KB in front of it.
constexpr std::size_t most_numbers = 4096;
constexpr std::size_t longest_inside = 256;

template <class T> void append(std::vector<char>& bytes, const T& item) {
  const auto* const first = reinterpret_cast<const char*>(&item);
  bytes.insert(bytes.end(), first, first + sizeof(T));
}

}  // namespace

std::string KernelArguments::numbers(const Graph& graph, NodeId id) {
  const std::vector<double>& items = graph[id].value->items;
  if (!number_places_.contains(id)) {
    if (items.size() > longest_inside || numbers_.size() + items.size() > most_numbers)
      return table(graph, id);
    number_places_[id] = numbers_.size();
    numbers_.insert(numbers_.end(), items.begin(), items.end());
  }
  return fmt::format("(a.numbers + {})", number_places_[id]);
}

std::string KernelArguments::table(const Graph& graph, NodeId id) {
  const auto [found, added] = table_places_.emplace(id, tables_.size());
  const SharedValue& value = graph[id].value;
  if (added) tables_.push_back(kernel_table<double>({value, &value->items}));
  return fmt::format("a.tables[{}]", found->second);
}

std::pair<std::size_t, std::string> KernelArguments::reserve_table() {
  tables_.emplace_back();
  return {tables_.size() - 1, fmt::format("a.tables[{}]", tables_.size() - 1)};
}

void KernelArguments::fill(std::size_t table, std::vector<double> items) {
  tables_[table] = kernel_table(std::make_shared<const std::vector<double>>(std::move(items)));
}

std::pair<std::span<double>, std::string> KernelArguments::aligned_table(std::size_t size) {
  constexpr std::size_t line = 64;
  const auto store = std::make_shared<std::vector<double>>(size + line / sizeof(double));
  void* first = store->data();
  std::size_t room = store->size() * sizeof(double);
  std::align(line, size * sizeof(double), first, room);
  const auto [table, text] = reserve_table();
  tables_[table] = {std::shared_ptr<const void>(store, first), size * sizeof(double)};
  return {std::span(static_cast<double*>(first), size), text};
}

std::string KernelArguments::state(const Prepared& prepared) {
  if (std::ranges::count(states_, &prepared) == 0) states_.push_back(&prepared);
  return fmt::format("a.state{}", std::ranges::find(states_, &prepared) - states_.begin());
}

std::string KernelArguments::call_arguments(const Graph& graph, const Prepared& prepared,
                                            const std::string& leading) {
  std::vector<std::string> parts{leading};
  if (!prepared.setup.state.empty()) parts.insert(parts.begin(), state(prepared));
  for (std::size_t k = 0; k < prepared.arguments.size(); ++k) {
    const NodeId id = prepared.arguments[k];
    parts.push_back(prepared.takes[k] == 'n'
                        ? numbers(graph, id) + "[0]"
                        : fmt::format("Vector({}, {}, {})", table(graph, id), graph[id].shape.rows,
                                      graph[id].shape.columns));
  }
  return joined(parts);
}

std::string KernelArguments::declaration() const {
  std::string text =
      fmt::format("struct Arguments {{\n  double numbers[{}];\n  const double* tables[{}];\n",
                  numbers_.size() + 1, tables_.size() + 1);
  for (std::size_t k = 0; k < states_.size(); ++k) {
    text += fmt::format("  alignas(8) {}::State state{};\n", states_[k]->scope, k);
  }
  return text + "};\n";
}

std::vector<char> KernelArguments::bytes(
    const std::function<const void*(const KernelTable&)>& place) const {
  // Each array has a spare item, since C++ has no arrays of none.
  std::vector<char> bytes;
  for (const double x : numbers_) append(bytes, x);
  append(bytes, 0.0);
  for (const KernelTable& table : tables_) append(bytes, table.bytes == 0 ? nullptr : place(table));
  append(bytes, nullptr);
  for (const Prepared* const prepared : states_) {
    std::vector<char> state = prepared->setup.state;
    state.resize((state.size() + 7) / 8 * 8);
    // A word of the state that equals the address of one of its tables is a pointer to it.
    std::map<const void*, const void*> moved;
    for (const KernelTable& table : prepared->setup.tables) moved[table.data.get()] = place(table);
    for (std::size_t at = 0; at < state.size(); at += 8) {
      const void* word = nullptr;
      std::memcpy(static_cast<void*>(&word), &state[at], sizeof(word));
      append(bytes, moved.contains(word) ? moved[word] : word);
    }
  }
  return bytes;
}

}  // namespace tombola
