// Sobol's points, for the host and for kernels.
#pragma once

#include <span>

#include "tombola/detail/joe_kuo.hpp"
#include "tombola/detail/require.hpp"

namespace tombola {

/// A view of a Sobol's table, to pass by value.
struct SobolPoints {
  int dimensions;
  digital_net::State detail;

  TOMBOLA_INLINE double operator()(u64 index, int dimension) const {
    return digital_net::to_unit(digital_net::fraction_at(detail, 0, index, dimension), detail.one);
  }
};

/// Makes and owns the table, for up to 3,667 dimensions.
class Sobol {
 public:
  /// The plain points, in [0, 1).
  explicit Sobol(int dimensions) : Sobol(dimensions, 0, false) {}
  /// Scrambled points, in (0, 1): replicate 0 of `sampler: sobol` with this seed.
  Sobol(int dimensions, u64 seed) : Sobol(dimensions, seed, true) {}

  std::span<const std::byte> table() const { return std::as_bytes(std::span(table_)); }
  SobolPoints points() const { return points(table_.data()); }
  /// The points that read a copy of the table, such as one in a GPU's memory.
  SobolPoints points(const void* copy) const {
    const u64 dimensions = table_.size() / digital_net::table_rows;
    return {static_cast<int>(dimensions), {static_cast<const u64*>(copy), dimensions, 0, one_}};
  }

 private:
  Sobol(int count, u64 seed, bool scramble) : one_(scramble ? largest_below_one : 1) {
    require_argument(count >= 1 && static_cast<u32>(count) <= digital_net::JoeKuo::max_dimension,
                     "Sobol points have from 1 to 3,667 dimensions");
    table_ = digital_net::make_table(count, 1, scramble, seed);
  }

  double one_;
  std::vector<u64> table_;
};

}  // namespace tombola
