// Tables that lanes read at random. A GPU copies each to shared memory, from word `At` on, unless it
// would end beyond what that GPU has.
#pragma once

#include "core/kernel/fold.hpp"
#include "core/kernel/rows.hpp"

namespace tombola {

#if defined(__CUDACC__)

/// Each pair of columns lies together, so that random rows fall on all the banks alike.
template <u32 Rows> struct ColumnPairs {
  const double2* first;
};

template <int Columns, u32 Rows>
TOMBOLA_INLINE TableRow<Columns> look_up_row(ColumnPairs<Rows> table, U64 row) {
  TableRow<Columns> result;
  TOMBOLA_UNROLL(4)
  for (int k = 0; k < Columns / 2; ++k) {
    const double2 both = table.first[k * Rows + low32(row)];
    result.items[2 * k] = both.x;
    result.items[2 * k + 1] = both.y;
  }
  return result;
}

#endif

template <u64 At, u32 Rows, u32 Columns> struct Staged {
  static constexpr bool fits = At + u64{2} * Rows * Columns <= shared_capacity;

  static TOMBOLA_INLINE void copy([[maybe_unused]] const double* table,
                                  [[maybe_unused]] u32* shared) {
#if defined(__CUDACC__)
    for (u32 i = threadIdx.x; fits && i < Rows * Columns; i += blockDim.x) {
      const u32 paired = (i % Columns / 2 * Rows + i / Columns) * 2 + i % 2;
      reinterpret_cast<double*>(shared + At)[Columns % 2 == 0 ? paired : i] = table[i];
    }
#endif
  }

  static TOMBOLA_INLINE auto view(const double* table, [[maybe_unused]] const u32* shared) {
#if defined(__CUDACC__)
    if constexpr (fits && Columns % 2 == 0) {
      return ColumnPairs<Rows>{reinterpret_cast<const double2*>(shared + At)};
    } else {
      return fits ? reinterpret_cast<const double*>(shared + At) : table;
    }
#else
    return table;
#endif
  }
};

}  // namespace tombola
