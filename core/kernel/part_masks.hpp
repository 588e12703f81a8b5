// The mask of one native vector: bits under AVX-512, and else a vector of all ones or all zeros.
#pragma once

#include "core/kernel/instructions.hpp"

namespace tombola {

/// Whole numbers are compared as signed, which is one instruction: keep them below 2^63.
enum class Comparison { less, at_most, equal, unequal, unordered };

#if TOMBOLA_PART_WIDTH == 8

// Left to GCC's vector operators, chains of masks end up being taken apart bit by bit.
inline constexpr bool masks_are_bits = true;
using PartMask = unsigned char;

TOMBOLA_INLINE PartMask part_mask(bool x) { return x ? 255 : 0; }
TOMBOLA_INLINE u32 part_flags(PartMask x) { return x; }
TOMBOLA_INLINE Part<u64> part_ones(PartMask x) { return Part<u64>(__builtin_ia32_cvtmask2q512(x)); }
TOMBOLA_INLINE PartMask part_test(Part<u64> a, Part<u64> b) {
#if defined(__clang__)
  return __builtin_ia32_cmpq512_mask(LongLongs(a & b), LongLongs{}, 4, 255);
#else
  return __builtin_ia32_ptestmq512(LongLongs(a), LongLongs(b), 255);
#endif
}

template <Comparison How, class V> TOMBOLA_INLINE PartMask part_compare(V a, V b) {
  using enum Comparison;
  constexpr int code = How == less      ? 1
                       : How == at_most ? 2
                       : How == equal   ? 0
                       : How == unequal ? 4
                                        : 3;
  if constexpr (same_type<V, Doubles>) {
    return __builtin_ia32_cmppd512_mask(a, b, code, 255, current_rounding);
  } else if constexpr (same_type<V, Part<float>>) {
    return __builtin_ia32_cmpps256_mask(a, b, code, 255);
  } else {
    return __builtin_ia32_cmpq512_mask(LongLongs(a), LongLongs(b), code, 255);
  }
}

TOMBOLA_INLINE PartMask part_not_finite(Doubles x) {
  return __builtin_ia32_fpclasspd512_mask(x, 0x99, 255);
}
TOMBOLA_INLINE PartMask part_not_positive_normal(Doubles x) {
  return __builtin_ia32_fpclasspd512_mask(x, 0xff, 255);
}

template <class V> TOMBOLA_INLINE V part_select(PartMask take, V a, V b) {
#if defined(__clang__)
  if constexpr (same_type<V, Doubles>) {
    return __builtin_ia32_selectpd_512(take, a, b);
  } else if constexpr (same_type<V, Part<float>>) {
    return __builtin_ia32_selectps_256(take, a, b);
  } else {
    return V(__builtin_ia32_selectq_512(take, LongLongs(a), LongLongs(b)));
  }
#else
  if constexpr (same_type<V, Doubles>) {
    return __builtin_ia32_blendmpd_512_mask(b, a, take);
  } else if constexpr (same_type<V, Part<float>>) {
    return __builtin_ia32_blendmps_256_mask(b, a, take);
  } else {
    return V(__builtin_ia32_blendmq_512_mask(LongLongs(b), LongLongs(a), take));
  }
#endif
}

#else

inline constexpr bool masks_are_bits = false;
using PartMask = Part<i64>;

TOMBOLA_INLINE PartMask part_mask(bool x) { return PartMask{} - (x ? 1L : 0L); }
TOMBOLA_INLINE u32 part_flags(PartMask x) {
#if TOMBOLA_PART_WIDTH == 4
  return __builtin_ia32_movmskpd256(Doubles(x));
#elif TOMBOLA_PART_WIDTH == 2 && defined(__SSE2__)
  return __builtin_ia32_movmskpd(Doubles(x));
#else
  u32 flags = 0;
  for (int i = 0; i < part_width; ++i) flags |= (x[i] < 0 ? 1U : 0U) << i;
  return flags;
#endif
}
TOMBOLA_INLINE Part<u64> part_ones(PartMask x) { return reinterpret_cast<Part<u64>>(x); }
TOMBOLA_INLINE PartMask part_test(Part<u64> a, Part<u64> b) { return (a & b) == b; }

template <Comparison How, class V> TOMBOLA_INLINE PartMask part_compare(V a, V b) {
  using enum Comparison;
  if constexpr (same_type<V, Part<u64>>) {
    return part_compare<How>(reinterpret_cast<PartMask>(a), reinterpret_cast<PartMask>(b));
  } else if constexpr (How == less) {
    return __builtin_convertvector(a < b, PartMask);
  } else if constexpr (How == at_most) {
    return __builtin_convertvector(a <= b, PartMask);
  } else if constexpr (How == equal) {
    return __builtin_convertvector(a == b, PartMask);
  } else if constexpr (How == unequal) {
    return __builtin_convertvector(a != b, PartMask);
  } else {
    return part_compare<unequal>(a, a) | part_compare<unequal>(b, b);
  }
}

TOMBOLA_INLINE PartMask part_not_finite(Doubles x) { return x * 0.0 != 0.0; }
TOMBOLA_INLINE PartMask part_not_positive_normal(Doubles x) {
  return ~((x >= 0x1p-1022) & (x < infinity()));
}

template <class V> TOMBOLA_INLINE V part_select(PartMask take, V a, V b) {
  // A blend reads the sign alone.
  if constexpr (sizeof(V) < sizeof(take)) {
    return __builtin_convertvector(take, Part<int>) < 0 ? a : b;
  } else if constexpr (part_width == 2) {
    // SSE2 has no blend, and cannot compare 64-bit whole numbers. NEON blends by bits.
    return V((take & PartMask(a)) | (~take & PartMask(b)));
  } else {
    return take < 0 ? a : b;
  }
}

#endif

}  // namespace tombola
