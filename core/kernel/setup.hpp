// What a plugin's `prepare` is told, and what it tells the engine. It runs once, on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/kernel/vector.hpp"

namespace tombola {

/// Memory that a kernel reads. It is copied to a GPU when one is used.
struct KernelTable {
  std::shared_ptr<const void> data;
  std::size_t bytes = 0;
};

template <class T> KernelTable kernel_table(std::shared_ptr<const std::vector<T>> items) {
  return {{items, items->data()}, items->size() * sizeof(T)};
}

/// How a sampler's points behave, which decides where error bars come from.
enum class Points {
  /// Independent: errors come from the samples.
  random,
  /// Independent from one replicate to the next: errors come from their spread.
  scrambled,
  /// Always the same: there is no error bar.
  fixed,
  /// No points: every case is visited.
  cases,
};

/// The faster ways to hand things to the engine. Unlike the rest, these may change in any release.
struct FastPath {
  enum class Cells {
    doubles,
    /// The items as whole numbers.
    words,
    /// For each label k but the last, a bit mask of the items whose label is at most k.
    /// Item i is bit size - 1 - i, counting through words of 32 bits.
    label_masks,
    /// Words that `item(state, cells, i)` makes each item from.
    key,
    /// `type` is a reader, made from the state, the seed, the stream and the sample. Its `item(i)`
    /// is called for each i in turn, starting from a multiple of `period`.
    none,
  };
  /// How rows of data are drawn with replacement. The strata have consecutive ranges of positions.
  struct Resampling {
    std::vector<i64> stratum_sizes;
    /// The row at each position, unless that is the position itself.
    std::vector<i64> members;
    /// How many neighbours are drawn together.
    i64 block = 1;
  };

  /// A type in the plugin's namespace that holds its functions, in place of the namespace.
  std::string type;
  /// Whether `draw` fills all lanes at once, from RandomWords<Word>.
  bool draws_lanes = false;
  /// Whether `next` steps all lanes at once, and returns a Mask of those that had a next.
  bool steps_lanes = false;
  Cells cells = Cells::doubles;
  /// For `label_masks` and `key`.
  i64 cell_count = 0;
  /// For `words`: 1, 2 or 4.
  int cell_bytes = 4;
  i64 period = 1;
  /// For a sampler: whether its walker gives `RandomCoordinates`.
  bool paired = false;
  /// If not 0, the items are whole numbers from 0 to bound - 1.
  i64 bound = 0;
  /// How many of the first items stay the same over long runs of cases.
  i64 leading = 0;
  bool is_permutation = false;
  /// Whether it was observed as 0, 1, 2..., which saves listing that.
  bool observed_in_order = false;
  /// How often each label occurs, if that is fixed.
  std::vector<double> label_counts;
  /// Set if the items are the positions of a bootstrap sample.
  std::optional<Resampling> resampling;
  /// These replace the manifest's formulas.
  std::string value;
  std::string logprob;
  /// For an input from coordinates: names with formulas, in order, for `value` to use.
  std::vector<std::pair<std::string, std::string>> lets;
  /// Vectors and matrices for the manifest's formulas, each with its number of columns, or 0.
  std::map<std::string, std::pair<std::vector<double>, i64>> definitions;
};

class Setup {
 public:
  struct Argument {
    std::shared_ptr<const std::vector<double>> items;
    int rank = 0;
    i64 rows = 1;
    i64 columns = 1;
    std::string word;
    /// A whole number as it was written, which a double may not hold.
    std::optional<u64> exact;
  };
  struct Failure {
    std::string parameter;
    std::string cause;
  };

  // The run.
  u64 seed = 0;
  u64 samples = 0;
  u32 replicates = 1;
  /// For a sampler: how many coordinates each sample takes.
  int dimensions = 0;
  /// For an input: whether every case is to be visited.
  bool enumerating = false;

  // What `prepare` may set.
  /// How many items an input gives.
  i64 size = 0;
  /// How many values it has, if it can be enumerated. A long double is exact below 2^64.
  long double cases = 0;
  /// Its items in the data as they were observed, for p-values.
  std::vector<double> observed;
  FastPath fast;

  // The engine's side.
  std::map<std::string, Argument> arguments;
  std::vector<KernelTable> tables;
  std::vector<char> state;

  /// Stops with an error at that argument of the user's call.
  [[noreturn]] void fail(std::string parameter, std::string cause) const {
    throw Failure{std::move(parameter), std::move(cause)};  // NOLINT(hicpp-exception-baseclass)
  }

  bool given(const std::string& name) const { return arguments.contains(name); }
  const std::string& word(const std::string& name) const { return argument(name).word; }
  int rank(const std::string& name) const { return argument(name).rank; }

  /// Text comes as numbers in the order of its code points.
  Vector vector(const std::string& name) const {
    const Argument& found = argument(name);
    return {found.items->data(), found.rows, found.columns};
  }

  double number(const std::string& name) const {
    if (rank(name) != 0) fail(name, name + " must be a single number");
    return vector(name)[0];
  }

  u64 whole(const std::string& name, u64 least = 0, u64 most = ~0UL) const {
    const double x = number(name);
    const bool is_whole = x >= 0 && x < 0x1p64 && x == std::floor(x);
    const std::optional<u64>& exact = argument(name).exact;
    const u64 value = exact.value_or(is_whole ? static_cast<u64>(x) : 0);
    if ((!is_whole && !exact) || value < least || value > most) {
      fail(name, name + " must be a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most));
    }
    return value;
  }

  /// Keeps the items for the run. Store the pointer itself in the state, not an offset from it:
  /// that is how it is found and replaced for a GPU.
  template <class T> const T* table(std::vector<T> items) {
    if (items.empty()) items.resize(1);
    if constexpr (std::is_class_v<T>) {
      for (T& item : items) clear_padding(item);
    }
    tables.push_back(kernel_table(std::make_shared<const std::vector<T>>(std::move(items))));
    return static_cast<const T*>(tables.back().data.get());
  }

  template <class State> void keep_state(State made) {
    static_assert(std::is_trivially_copyable_v<State> && alignof(State) <= 8,
                  "State must be plain data: numbers, and pointers from setup.table");
    clear_padding(made);
    state.resize(sizeof(State));
    std::memcpy(state.data(), &made, sizeof(State));
  }

 private:
  /// States and tables are hashed to tell whether two runs may be merged, so every byte must be set.
  template <class T> static void clear_padding([[maybe_unused]] T& item) {
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&item);
#endif
  }

  const Argument& argument(const std::string& name) const {
    if (!given(name)) fail(name, "the plugin reads '" + name + "', which was not given");
    return arguments.at(name);
  }
};

#if defined(TOMBOLA_SETUP_BYTES)
// The engine hands its own Setup to a user's plugin. With another library's strings and vectors, such
// as those of libc++ or of GCC's old ABI, the size differs.
static_assert(sizeof(Setup) == TOMBOLA_SETUP_BYTES,
              "this compiler's C++ library is not the one that tombola was built with; set "
              "TOMBOLA_CXX to g++ or to ziglang");
#endif

/// One of a plugin's functions, as the host calls it. A number is a Vector of one item.
using HostFunction = void (*)(const Vector* arguments, double* results);

/// What the host needs of a plugin: linked in for built-ins, and compiled on first use for others.
struct HostParts {
  void (*prepare)(Setup&) = nullptr;
  std::map<std::string, HostFunction> functions;
};

}  // namespace tombola
