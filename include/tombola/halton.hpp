// Halton's points, for the host and for kernels.
#pragma once

#include <cstring>
#include <span>

#include "tombola/detail/radical_tables.hpp"
#include "tombola/detail/require.hpp"

namespace tombola {

/// A view of a Halton's table, to pass by value.
struct HaltonPoints {
  int dimensions;
  radical_inverse::State detail;

  TOMBOLA_INLINE double operator()(u64 index, int dimension) const {
    return radical_inverse::coordinate_at(detail, 0, index, dimension);
  }
};

/// Makes and owns the table, for up to 10,000 dimensions.
class Halton {
 public:
  /// The plain points, in [0, 1).
  explicit Halton(int dimensions) : Halton(dimensions, 0, false) {}
  /// Scrambled points, in (0, 1): replicate 0 of `sampler: halton` with this seed.
  Halton(int dimensions, u64 seed) : Halton(dimensions, seed, true) {}

  std::span<const std::byte> table() const { return table_; }
  HaltonPoints points() const { return points(table_.data()); }
  /// The points that read a copy of the table, such as one in a GPU's memory.
  HaltonPoints points(const void* copy) const {
    HaltonPoints view = shape_;
    view.detail.dimensions = static_cast<const radical_inverse::Dimension*>(copy);
    view.detail.table = reinterpret_cast<const double*>(view.detail.dimensions + view.dimensions);
    return view;
  }

 private:
  Halton(int count, u64 seed, bool scramble) {
    using namespace radical_inverse;
    require_argument(count >= 1 && count <= most_dimensions,
                     "Halton points have from 1 to 10,000 dimensions");
    std::vector<Dimension> dimensions = dimensions_of(primes(count));
    const u64 terms = lay_out(dimensions, 1);
    shape_ = {count, {nullptr, nullptr, terms, 0, seed, scramble, are_tabled(dimensions)}};
    const std::size_t head = dimensions.size() * sizeof(Dimension);
    table_.resize(head + terms * sizeof(double));
    std::memcpy(table_.data(), dimensions.data(), head);
    for (int d = 0; d < count; ++d)
      fill_tables(points().detail, 0, d, reinterpret_cast<double*>(&table_[head]));
  }

  HaltonPoints shape_{};
  std::vector<std::byte> table_;
};

}  // namespace tombola
