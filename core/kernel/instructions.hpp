// One native vector, and the instructions that GCC's vector operators cannot name. Built-ins are
// called directly because <immintrin.h> takes longer to compile than the rest of a kernel.
#pragma once

#include "tombola/detail/scalar.hpp"

#if defined(__AVX512DQ__) && defined(__AVX512VL__)
#define TOMBOLA_PART_WIDTH 8
#define TOMBOLA_EVERY_PART(x) x, x
#elif defined(__AVX2__) && defined(__FMA__)
#define TOMBOLA_PART_WIDTH 4
#define TOMBOLA_EVERY_PART(x) x, x, x, x
#else
#define TOMBOLA_PART_WIDTH 2
#define TOMBOLA_EVERY_PART(x) x, x, x, x, x, x, x, x
#endif

// For the functions that SSE2 has no instruction for, which take a call or a branch for each lane.
#if defined(__SSE2__) && !defined(__FMA__)
#define TOMBOLA_INLINE_IF_NATIVE TOMBOLA_OUTLINE
#else
#define TOMBOLA_INLINE_IF_NATIVE TOMBOLA_INLINE
#endif

namespace tombola {

inline constexpr int part_width = TOMBOLA_PART_WIDTH;

template <class T, int Count> struct NativeVector {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));
};
template <class T> using Part = typename NativeVector<T, part_width>::Type;

template <class T> TOMBOLA_INLINE Part<T> part_load(const T* first) {
  Part<T> result;
  __builtin_memcpy(&result, first, sizeof(result));
  return result;
}

template <class T> TOMBOLA_INLINE Part<T> part_gather(const T* table, Part<u64> i) {
#if TOMBOLA_PART_WIDTH == 8
  return Part<T>{table[i[0]], table[i[1]], table[i[2]], table[i[3]],
                 table[i[4]], table[i[5]], table[i[6]], table[i[7]]};
#elif TOMBOLA_PART_WIDTH == 4
  return Part<T>{table[i[0]], table[i[1]], table[i[2]], table[i[3]]};
#else
  return Part<T>{table[i[0]], table[i[1]]};
#endif
}

using Doubles = Part<double>;
using HalfWords = NativeVector<int, 2 * part_width>::Type;
using LongLongs = Part<long long>;

/// What AVX-512's built-ins take to mean the usual rounding.
inline constexpr int current_rounding = 4;

/// The overloads below replace this where GCC would take several instructions.
template <class V> TOMBOLA_INLINE Part<u64> part_widen(V x) {
  return __builtin_convertvector(x, Part<u64>);
}

#if TOMBOLA_PART_WIDTH == 8 && !defined(__clang__)

TOMBOLA_INLINE Part<u64> part_multiply_words(Part<u64> a, Part<u64> b) {
  return Part<u64>(__builtin_ia32_pmuludq512_mask(HalfWords(a), HalfWords(b), LongLongs{}, 255));
}
TOMBOLA_INLINE Part<u64> part_widen(Part<u32> x) {
  return Part<u64>(__builtin_ia32_pmovzxdq512_mask(Part<int>(x), LongLongs{}, 255));
}
TOMBOLA_INLINE Part<u64> part_widen(Part<u16> x) {
  return Part<u64>(__builtin_ia32_pmovzxwq512_mask(Part<short>(x), LongLongs{}, 255));
}
TOMBOLA_INLINE Part<u64> part_widen(Part<u8> x) {
  const NativeVector<u64, 2>::Type bytes{u64(x), 0};
  return Part<u64>(
      __builtin_ia32_pmovzxbq512_mask(NativeVector<char, 16>::Type(bytes), LongLongs{}, 255));
}
TOMBOLA_INLINE Doubles part_fma(Doubles a, Doubles b, Doubles c) {
  return __builtin_ia32_vfmaddpd512_mask(a, b, c, 255, current_rounding);
}
TOMBOLA_INLINE Doubles part_sqrt(Doubles x) {
  return __builtin_ia32_sqrtpd512_mask(x, x, 255, current_rounding);
}
template <int Mode> TOMBOLA_INLINE Doubles part_round(Doubles x) {
  return __builtin_ia32_rndscalepd_mask(x, Mode + 8, x, 255, current_rounding);
}
TOMBOLA_INLINE Doubles part_lesser(Doubles a, Doubles b) {
  return __builtin_ia32_minpd512_mask(a, b, a, 255, current_rounding);
}
TOMBOLA_INLINE Doubles part_greater(Doubles a, Doubles b) {
  return __builtin_ia32_maxpd512_mask(a, b, a, 255, current_rounding);
}

#elif TOMBOLA_PART_WIDTH == 4 && !defined(__clang__)

TOMBOLA_INLINE Part<u64> part_multiply_words(Part<u64> a, Part<u64> b) {
  return Part<u64>(__builtin_ia32_pmuludq256(HalfWords(a), HalfWords(b)));
}
TOMBOLA_INLINE Part<u64> part_widen(Part<u32> x) {
  return Part<u64>(__builtin_ia32_pmovzxdq256(Part<int>(x)));
}
TOMBOLA_INLINE Doubles part_fma(Doubles a, Doubles b, Doubles c) {
  return __builtin_ia32_vfmaddpd256(a, b, c);
}
TOMBOLA_INLINE Doubles part_sqrt(Doubles x) { return __builtin_ia32_sqrtpd256(x); }
template <int Mode> TOMBOLA_INLINE Doubles part_round(Doubles x) {
  return __builtin_ia32_roundpd256(x, Mode + 8);
}
TOMBOLA_INLINE Doubles part_lesser(Doubles a, Doubles b) { return __builtin_ia32_minpd256(a, b); }
TOMBOLA_INLINE Doubles part_greater(Doubles a, Doubles b) { return __builtin_ia32_maxpd256(a, b); }

#else  // Other compilers and instruction sets, which find what vector forms they can.

TOMBOLA_INLINE Part<u64> part_multiply_words(Part<u64> a, Part<u64> b) {
#if TOMBOLA_PART_WIDTH == 2 && defined(__SSE2__)
  return Part<u64>(__builtin_ia32_pmuludq128(HalfWords(a), HalfWords(b)));
#else
  return (a & 0xffffffffUL) * (b & 0xffffffffUL);
#endif
}
TOMBOLA_INLINE Doubles part_fma(Doubles a, Doubles b, Doubles c) {
#if __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a, b, c);
#elif __has_builtin(__builtin_aarch64_fmav2df)
  return __builtin_aarch64_fmav2df(a, b, c);
#else
  for (int i = 0; i < part_width; ++i) c[i] = __builtin_fma(a[i], b[i], c[i]);
  return c;
#endif
}
TOMBOLA_INLINE Doubles part_sqrt(Doubles x) {
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(x);
#elif __has_builtin(__builtin_aarch64_sqrtv2df)
  return __builtin_aarch64_sqrtv2df(x);
#else
  for (int i = 0; i < part_width; ++i) x[i] = __builtin_sqrt(x[i]);
  return x;
#endif
}
/// Mode 0 is to the nearest, ties to even; 1 is down; 2 is up.
template <int Mode> TOMBOLA_INLINE Doubles part_round(Doubles x) {
  for (int i = 0; i < part_width; ++i) {
    if constexpr (Mode == 0) x[i] = __builtin_rint(x[i]);
    if constexpr (Mode == 1) x[i] = __builtin_floor(x[i]);
    if constexpr (Mode == 2) x[i] = __builtin_ceil(x[i]);
  }
  return x;
}
TOMBOLA_INLINE Doubles part_lesser(Doubles a, Doubles b) { return a < b ? a : b; }
TOMBOLA_INLINE Doubles part_greater(Doubles a, Doubles b) { return a > b ? a : b; }

#endif

using Floats = Part<float>;

TOMBOLA_INLINE Floats part_fma(Floats a, Floats b, Floats c) {
#if TOMBOLA_PART_WIDTH == 8 && !defined(__clang__)
  return __builtin_ia32_vfmaddps256(a, b, c);
#elif TOMBOLA_PART_WIDTH == 4 && !defined(__clang__)
  return __builtin_ia32_vfmaddps(a, b, c);
#elif __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a, b, c);
#else
  for (int i = 0; i < part_width; ++i) c[i] = __builtin_fmaf(a[i], b[i], c[i]);
  return c;
#endif
}
TOMBOLA_INLINE Floats part_sqrt(Floats x) {
#if TOMBOLA_PART_WIDTH == 8 && !defined(__clang__)
  return __builtin_ia32_sqrtps256(x);
#elif TOMBOLA_PART_WIDTH == 4 && !defined(__clang__)
  return __builtin_ia32_sqrtps(x);
#elif __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(x);
#else
  for (int i = 0; i < part_width; ++i) x[i] = __builtin_sqrtf(x[i]);
  return x;
#endif
}

}  // namespace tombola
