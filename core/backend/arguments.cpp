#include "core/backend/arguments.hpp"

#include <cstring>

namespace tombola {
namespace {

template <class T> void append(std::vector<char>& bytes, const T& item) {
  const auto* const first = reinterpret_cast<const char*>(&item);
  bytes.insert(bytes.end(), first, first + sizeof(T));
}

}  // namespace

void KernelArguments::fill(std::size_t table, std::vector<double> items) {
  tables[table] = kernel_table(std::make_shared<const std::vector<double>>(std::move(items)));
}

std::vector<char> KernelArguments::bytes(
    const std::function<const void*(const KernelTable&)>& place) const {
  // Each array has a spare item, since C++ has no arrays of none.
  std::vector<char> bytes;
  for (const double x : numbers) append(bytes, x);
  append(bytes, 0.0);
  for (const KernelTable& table : tables) append(bytes, table.bytes == 0 ? nullptr : place(table));
  append(bytes, nullptr);
  for (const Setup* const setup : states) {
    std::vector<char> state = setup->state;
    state.resize((state.size() + 7) / 8 * 8);
    // A word of the state that equals the address of one of its tables is a pointer to it.
    std::map<const void*, const void*> moved;
    for (const KernelTable& table : setup->tables) moved[table.data.get()] = place(table);
    for (std::size_t at = 0; at < state.size(); at += 8) {
      const void* word = nullptr;
      std::memcpy(static_cast<void*>(&word), &state[at], sizeof(word));
      append(bytes, moved.contains(word) ? moved[word] : word);
    }
  }
  return bytes;
}

}  // namespace tombola
