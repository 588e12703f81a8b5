// The types that hold one value for each of the samples in flight: 16 SIMD lanes on a CPU, one
// thread on a GPU. Code written against them runs on both. They are not a stable interface.
#pragma once

#include "tombola/detail/scalar.hpp"

#if defined(__CUDACC__)
#include "core/kernel/lanes_gpu.hpp"
#else
#include "core/kernel/lanes_cpu.hpp"
#endif

/// Before a loop: how many times to unroll it on each kind of device. With vectors of two doubles,
/// each operation is already eight instructions, and unrolling would only slow the compiler.
#if defined(__CUDACC__)
#define TOMBOLA_UNROLL_BY(on_cpu, on_gpu) TOMBOLA_UNROLL(on_gpu)
#elif TOMBOLA_PART_WIDTH == 2
#define TOMBOLA_UNROLL_BY(on_cpu, on_gpu) TOMBOLA_UNROLL(1)
#else
#define TOMBOLA_UNROLL_BY(on_cpu, on_gpu) TOMBOLA_UNROLL(on_cpu)
#endif

namespace tombola {

using F64 = Lanes<double>;
using F32 = Lanes<float>;
using U64 = Lanes<u64>;

/// A whole number below 2^52 as a double: it is the mantissa of 2^52 + x.
template <class B> TOMBOLA_INLINE auto small_to_double(B x) {
  return from_bits(x | B(0x433UL << 52)) - 0x1p52;
}

#if !defined(__CUDACC__)
/// The same up to 2^53, or rounded beyond.
TOMBOLA_INLINE F64 large_to_double(U64 x) {
  if constexpr (part_width == 8) return convert<double>(x);
  return small_to_double(x >> 32) * 0x1p32 + small_to_double(x & U64(0xffffffffUL));
}
#endif

/// A double that holds a whole number from 0 to 2^52 - 1, as that number.
TOMBOLA_INLINE U64 small_to_bits(F64 x) { return bits_of(x + 0x1p52) ^ U64(0x433UL << 52); }

/// The same up to 2^53.
TOMBOLA_INLINE U64 large_to_bits(F64 x) {
  const Mask large = x >= F64(0x1p52);
  return small_to_bits(select(large, x - 0x1p52, x)) + select(large, U64(1UL << 52), U64(0));
}

TOMBOLA_INLINE double first_of(const double* numbers) { return numbers[0]; }

/// A word whose bits are all the same.
template <bool Set> TOMBOLA_INLINE Word constant_word() { return Set ? ~Word(0) : Word(0); }

/// Runs scalar code `f(lane)` for each lane, and collects what it returns.
template <class T, class F> TOMBOLA_INLINE Lanes<T> from_lanes(F f) {
  T results[lane_count];
  for (int lane = 0; lane < lane_count; ++lane) results[lane] = static_cast<T>(f(lane));
  return load_lanes(results);
}

/// Starts to fetch `table[index]` for each lane, to be written. A GPU has other warps to run instead.
template <class T>
TOMBOLA_INLINE void prefetch([[maybe_unused]] const T* table, [[maybe_unused]] U64 index) {
#if !defined(__CUDACC__)
  TOMBOLA_UNROLL(16)
  for (int lane = 0; lane < lane_count; ++lane) __builtin_prefetch(table + lane_of(index, lane), 1);
#endif
}

template <class M, class T, class F, class... X>
TOMBOLA_OUTLINE T recompute_lanes(M wrong, T result, F f, X... x) {
  if constexpr (same_type<T, double>) {
    return f(x...);
  } else {
    for (u32 flags = lane_flags(wrong); flags != 0; flags &= flags - 1) {
      const int lane = lowest_bit(flags);
      set_lane(result, lane, f(lane_of(x, lane)...));
    }
    return result;
  }
}

/// Replaces `result` by the scalar `f(x...)` in the few lanes that a fast formula does not cover.
template <class M, class T, class F, class... X>
TOMBOLA_INLINE T recompute_where(M wrong, T result, F f, X... x) {
  return any(wrong) ? recompute_lanes(wrong, result, f, x...) : result;
}

/// One sample's view of an array that the samples in flight hold side by side.
template <class T> class Items {
 public:
  TOMBOLA_INLINE explicit Items(T* first) : first_(first) {}
  TOMBOLA_INLINE T& operator[](i64 i) const { return first_[i * lane_count]; }

 private:
  T* first_;
};

}  // namespace tombola
