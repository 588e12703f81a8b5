// What a plugin's C++ function takes, and where it puts its results.
#pragma once

#include <fmt/core.h>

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

  /// Where result `k` starts, when they lie one after another.
  i64 start(std::size_t k) const {
    i64 sum = 0;
    for (std::size_t earlier = 0; earlier < k; ++earlier)
      sum += std::max<i64>(result_sizes[earlier], 1);
    return sum;
  }
  i64 total() const { return std::max<i64>(start(result_sizes.size()), 1); }

  /// Puts the results among a call's `arguments`. `address(i)` is C++ for that of item i of them all.
  template <class F> void insert_results(std::vector<std::string>& arguments, F address) const {
    for (std::size_t k = 0; k < result_sizes.size(); ++k) {
      arguments.insert(
          arguments.end() - static_cast<i64>(std::min(after_results, arguments.size())),
          fmt::format("{}({})", result_sizes[k] == 0 ? "NumberResult" : "Items<double>",
                      address(start(k))));
    }
  }
};

}  // namespace tombola
