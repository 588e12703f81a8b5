// What a plugin's C++ function takes, and where it puts its results.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tombola/detail/scalar.hpp"

namespace tombola {

struct CallShape {
  /// An 'n' for each number, and a 'v' for each vector.
  std::string takes;
  /// The length of each result that it writes, 0 for a number. With none, it returns a number.
  std::vector<i64> result_sizes;
  /// How many arguments come after the results.
  std::size_t after_results = 0;
  /// Set for a function of core/kernel/algebra.hpp, which takes the arrays of all lanes at once, then
  /// one for all its results, and then this many items to work in.
  i64 workspace = 0;

  bool takes_lanes() const { return workspace > 0; }
  /// Where result `k` starts, when they lie one after another.
  i64 start(std::size_t k) const {
    i64 sum = 0;
    for (std::size_t earlier = 0; earlier < k; ++earlier)
      sum += std::max<i64>(result_sizes[earlier], 1);
    return sum;
  }
  i64 total() const { return std::max<i64>(start(result_sizes.size()), 1); }
  /// Where among a call's `count` other arguments the results go.
  std::size_t results_place(std::size_t count) const {
    return count - std::min(after_results, count);
  }

  bool operator==(const CallShape&) const = default;
};

}  // namespace tombola
