// Adding to the 64-bit words in which a run accumulates. Every addition is of whole numbers, so
// the order in which threads, shards or resumed runs make them cannot change a bit.
#pragma once

#include "core/kernel/lanes.hpp"

namespace tombola {

#if defined(__CUDACC__)

using DeviceWord = unsigned long long;

__device__ __forceinline__ u64 add_word(u64* word, u64 x, bool /*contended*/) {
  return atomicAdd(reinterpret_cast<DeviceWord*>(word), x);
}
__device__ __forceinline__ u64 read_word(const u64* word) {
  return *static_cast<const volatile u64*>(word);
}
__device__ __forceinline__ void write_word(u64* word, u64 x) {
  *static_cast<volatile u64*>(word) = x;
}
__device__ __forceinline__ bool swap_word(u64* word, u64 expected, u64 x) {
  return atomicCAS(reinterpret_cast<DeviceWord*>(word), expected, x) == expected;
}
__device__ __forceinline__ void raise_word(u64* word, u64 x) {
  atomicMax(reinterpret_cast<DeviceWord*>(word), x);
}
__device__ __forceinline__ void fence() { __threadfence(); }

#else

/// Returns the earlier value. `contended` says that other threads add to the same words.
TOMBOLA_INLINE u64 add_word(u64* word, u64 x, bool contended) {
  if (contended) return __atomic_fetch_add(word, x, __ATOMIC_RELAXED);
  *word += x;
  return *word - x;
}
TOMBOLA_INLINE u64 read_word(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
// NOLINTBEGIN(readability-non-const-parameter): the built-ins write through them.
TOMBOLA_INLINE void write_word(u64* word, u64 x) { __atomic_store_n(word, x, __ATOMIC_RELEASE); }
TOMBOLA_INLINE bool swap_word(u64* word, u64 expected, u64 x) {
  return __atomic_compare_exchange_n(word, &expected, x, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}
// NOLINTEND(readability-non-const-parameter)
TOMBOLA_INLINE void raise_word(u64* word, u64 x) {
  for (u64 seen = read_word(word); seen < x && !swap_word(word, seen, x);) seen = read_word(word);
}
TOMBOLA_INLINE void fence() { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

#endif

/// An exact sum of doubles is two fixed-point numbers, of the positive and of the negative terms,
/// each wide enough for any double: bit 0 of limb 0 is 2^-1074. The last limb is not 0 if a term
/// was not finite or the sum overflowed.
inline constexpr int sum_limbs = 34;
inline constexpr int sum_words = 2 * sum_limbs;

/// Adds `x` at `limb` of a number of `count` limbs, and carries.
TOMBOLA_INLINE void add_carrying(u64* limbs, int count, int limb, u64 x, bool contended) {
  for (; x != 0 && limb < count; ++limb) x = add_word(limbs + limb, x, contended) + x < x ? 1 : 0;
}

TOMBOLA_OUTLINE void add_exactly(u64* sum, double x, bool contended) {
  const u64 bits = bits_of(x);
  u64* const limbs = sum + (bits >> 63) * sum_limbs;
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff);
  if (exponent == 0x7ff) {
    add_word(limbs + sum_limbs - 1, 1, contended);
    return;
  }
  const u64 mantissa = (bits & ((1UL << 52) - 1)) | (exponent > 0 ? 1UL << 52 : 0);
  const int shift = exponent > 0 ? exponent - 1 : 0;
  add_carrying(limbs, sum_limbs, shift / 64, mantissa << (shift % 64), contended);
  add_carrying(limbs, sum_limbs, shift / 64 + 1, (mantissa >> 1) >> (63 - shift % 64), contended);
}

/// Adds one to `counts[index]` for each lane of `mask`. Every thread of a warp must call it.
TOMBOLA_INLINE void count_at(u64* counts, U64 index, Mask mask, bool contended) {
#if defined(__CUDACC__)
  // Threads that share a bin add once: a crowded bin would otherwise stall the whole GPU.
  const u32 alike = __match_any_sync(whole_warp, mask ? low32(index) : ~0U);
  if (mask && lowest_bit(alike) == thread_in_group()) add_word(counts + index, __popc(alike), true);
#else
  for (u32 flags = lane_flags(mask); flags != 0; flags &= flags - 1)
    add_word(counts + lane_of(index, lowest_bit(flags)), 1, contended);
#endif
}

/// The same, for every sample of a block. A CPU notes the places and counts them many at a time:
/// a write to a place that has only just been worked out holds up all that comes after it.
class BinCounts {
 public:
  TOMBOLA_INLINE BinCounts(u64* counts, bool contended) : counts_(counts), contended_(contended) {}

  TOMBOLA_INLINE void add(U64 index, Mask mask) {
    if (on_gpu || contended_ || any(!mask)) return count_at(counts_, index, mask, contended_);
    noted_[used_++] = convert<u32>(index);
    if (any(used_ == capacity)) flush();
  }

  TOMBOLA_INLINE void flush() {
    if constexpr (!on_gpu) count_noted(counts_, lane_start(noted_, 0), used_ * lane_count);
    used_ = 0;
  }

 private:
  static constexpr int capacity = on_gpu ? 1 : 32;

  static TOMBOLA_OUTLINE void count_noted(u64* counts, const u32* places, int count) {
    for (const u32* const end = places + count; places < end; places += 8) {
      TOMBOLA_UNROLL(8)
      for (int k = 0; k < 8; ++k) ++counts[places[k]];
    }
  }

  u64* counts_;
  bool contended_;
  int used_ = 0;
  Lanes<u32> noted_[capacity];
};

}  // namespace tombola
