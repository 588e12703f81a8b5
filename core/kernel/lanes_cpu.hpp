// Lanes on a CPU. There are always 16, held in as many native vectors as that takes, so sums come
// out in the same order on every instruction set. Oversized GCC vectors would live on the stack,
// and so, under GCC 12, would any const variable of these types if their parts were not mutable.
#pragma once

#include "core/kernel/part_masks.hpp"

namespace tombola {

inline constexpr int lane_count = cpu_lanes;
/// How many samples go through a block side by side.
inline constexpr int group_size = lane_count;
inline constexpr int part_count = lane_count / part_width;
/// How many sums it takes to keep the multipliers busy.
inline constexpr int rows_together = 8 / part_count;

struct Mask {
  mutable PartMask part[part_count];

  Mask() = default;
  TOMBOLA_INLINE explicit Mask(bool x) : part{TOMBOLA_EVERY_PART(part_mask(x))} {}
};

// An expression in p, once for each part. Written out: a loop would keep the parts in memory.
#define TOMBOLA_TWO_PARTS(first, ...) \
  {                                   \
    constexpr int p = (first);        \
    result.part[p] = __VA_ARGS__;     \
  }                                   \
  {                                   \
    constexpr int p = (first) + 1;    \
    result.part[p] = __VA_ARGS__;     \
  }
#if TOMBOLA_PART_WIDTH == 8
#define TOMBOLA_BY_PART(Result, ...) \
  Result result;                     \
  TOMBOLA_TWO_PARTS(0, __VA_ARGS__) return result
#elif TOMBOLA_PART_WIDTH == 4
#define TOMBOLA_BY_PART(Result, ...) \
  Result result;                     \
  TOMBOLA_TWO_PARTS(0, __VA_ARGS__) TOMBOLA_TWO_PARTS(2, __VA_ARGS__) return result
#else
#define TOMBOLA_BY_PART(Result, ...) \
  Result result;                     \
  TOMBOLA_TWO_PARTS(0, __VA_ARGS__)  \
  TOMBOLA_TWO_PARTS(2, __VA_ARGS__)  \
  TOMBOLA_TWO_PARTS(4, __VA_ARGS__) TOMBOLA_TWO_PARTS(6, __VA_ARGS__) return result
#endif

TOMBOLA_INLINE Mask operator&&(Mask a, Mask b) { TOMBOLA_BY_PART(Mask, a.part[p] & b.part[p]); }
TOMBOLA_INLINE Mask operator||(Mask a, Mask b) { TOMBOLA_BY_PART(Mask, a.part[p] | b.part[p]); }
TOMBOLA_INLINE Mask operator!=(Mask a, Mask b) { TOMBOLA_BY_PART(Mask, a.part[p] ^ b.part[p]); }
TOMBOLA_INLINE Mask operator!(Mask a) { TOMBOLA_BY_PART(Mask, ~a.part[p]); }

/// Bit l is set where lane l holds.
TOMBOLA_INLINE u32 lane_flags(Mask x) {
  u32 flags = 0;
  TOMBOLA_UNROLL(8)
  for (int p = 0; p < part_count; ++p) flags |= part_flags(x.part[p]) << (p * part_width);
  return flags;
}
TOMBOLA_INLINE bool any(Mask x) {
  PartMask joined = x.part[0] | x.part[part_count - 1];
  if constexpr (part_count >= 4) joined |= x.part[part_count / 4] | x.part[part_count / 2];
#if TOMBOLA_PART_WIDTH == 2
  joined |= x.part[1] | x.part[3] | x.part[5] | x.part[6];
#endif
  return __builtin_expect(static_cast<i64>(part_flags(joined) != 0), 0) != 0;
}
/// Whether the compiler can see that no lane holds. It cannot see through a blend by bits.
TOMBOLA_INLINE bool is_surely_empty(Mask x) {
  return masks_are_bits && __builtin_constant_p(part_flags(x.part[0] | x.part[1])) && !any(x);
}
TOMBOLA_INLINE bool all(Mask x) { return !any(!x); }
TOMBOLA_INLINE bool lane_of(Mask x, int lane) { return ((lane_flags(x) >> lane) & 1U) != 0; }

template <class T> struct Lanes {
  mutable Part<T> part[part_count];

  Lanes() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): numbers mix with lanes in formulas.
  TOMBOLA_INLINE Lanes(T x) : part{TOMBOLA_EVERY_PART(x - Part<T>{})} {}

#define TOMBOLA_OPERATOR(op)                                  \
  friend TOMBOLA_INLINE Lanes operator op(Lanes a, Lanes b) { \
    TOMBOLA_BY_PART(Lanes, a.part[p] op b.part[p]);           \
  }                                                           \
  TOMBOLA_INLINE Lanes& operator op## = (Lanes b) { return *this = *this op b; }
  TOMBOLA_OPERATOR(+)
  TOMBOLA_OPERATOR(-)
  TOMBOLA_OPERATOR(*)
  TOMBOLA_OPERATOR(/)
  TOMBOLA_OPERATOR(%)
  TOMBOLA_OPERATOR(&)
  TOMBOLA_OPERATOR(|)
  TOMBOLA_OPERATOR(^)
#undef TOMBOLA_OPERATOR

#define TOMBOLA_COMPARISON(op, how, first, second)                                       \
  friend TOMBOLA_INLINE Mask operator op(Lanes a, Lanes b) {                             \
    TOMBOLA_BY_PART(Mask, part_compare<Comparison::how>(first.part[p], second.part[p])); \
  }
  TOMBOLA_COMPARISON(<, less, a, b)
  TOMBOLA_COMPARISON(<=, at_most, a, b)
  TOMBOLA_COMPARISON(>, less, b, a)
  TOMBOLA_COMPARISON(>=, at_most, b, a)
  TOMBOLA_COMPARISON(==, equal, a, b)
  TOMBOLA_COMPARISON(!=, unequal, a, b)
#undef TOMBOLA_COMPARISON

  friend TOMBOLA_INLINE Lanes operator-(Lanes a) { TOMBOLA_BY_PART(Lanes, -a.part[p]); }
  friend TOMBOLA_INLINE Lanes operator~(Lanes a) { TOMBOLA_BY_PART(Lanes, ~a.part[p]); }
  friend TOMBOLA_INLINE Lanes operator<<(Lanes a, int n) { TOMBOLA_BY_PART(Lanes, a.part[p] << n); }
  friend TOMBOLA_INLINE Lanes operator>>(Lanes a, int n) { TOMBOLA_BY_PART(Lanes, a.part[p] >> n); }
};

/// A 32-bit word in each 64-bit lane, where the widening multiply wants it.
using Word = Lanes<u64>;

template <class T> TOMBOLA_INLINE T* lane_start(Lanes<T>* array, int lane) {
  return reinterpret_cast<T*>(array) + lane;
}
template <class T> TOMBOLA_INLINE const T* lane_start(const Lanes<T>* array, int lane) {
  return reinterpret_cast<const T*>(array) + lane;
}
template <class T> TOMBOLA_INLINE T lane_of(Lanes<T> x, int lane) { return *lane_start(&x, lane); }
template <class T> TOMBOLA_INLINE void set_lane(Lanes<T>& x, int lane, T value) {
  *lane_start(&x, lane) = value;
}
template <class To, class From> TOMBOLA_INLINE Lanes<To> convert(Lanes<From> x) {
  TOMBOLA_BY_PART(Lanes<To>, __builtin_convertvector(x.part[p], Part<To>));
}

template <class T> TOMBOLA_INLINE Lanes<T> select(Mask take, Lanes<T> a, Lanes<T> b) {
  TOMBOLA_BY_PART(Lanes<T>, part_select(take.part[p], a.part[p], b.part[p]));
}
TOMBOLA_INLINE Mask select(Mask take, Mask a, Mask b) { return (take && a) || (!take && b); }

template <class T> TOMBOLA_INLINE Mask either_nan(Lanes<T> a, Lanes<T> b) {
  TOMBOLA_BY_PART(Mask, part_compare<Comparison::unordered>(a.part[p], b.part[p]));
}

TOMBOLA_INLINE Mask not_finite(Lanes<double> x) {
  TOMBOLA_BY_PART(Mask, part_not_finite(x.part[p]));
}
TOMBOLA_INLINE Mask not_positive_normal(Lanes<double> x) {
  TOMBOLA_BY_PART(Mask, part_not_positive_normal(x.part[p]));
}

TOMBOLA_INLINE Lanes<double> lesser(Lanes<double> a, Lanes<double> b) {
  TOMBOLA_BY_PART(Lanes<double>, part_lesser(a.part[p], b.part[p]));
}
TOMBOLA_INLINE Lanes<double> greater(Lanes<double> a, Lanes<double> b) {
  TOMBOLA_BY_PART(Lanes<double>, part_greater(a.part[p], b.part[p]));
}

TOMBOLA_INLINE Lanes<u64> lesser(Lanes<u64> a, Lanes<u64> b) {
  if constexpr (!masks_are_bits) return select(a < b, a, b);
  TOMBOLA_BY_PART(Lanes<u64>, a.part[p] < b.part[p] ? a.part[p] : b.part[p]);
}

TOMBOLA_INLINE Lanes<u64> bits_of(Lanes<double> x) {
  TOMBOLA_BY_PART(Lanes<u64>, reinterpret_cast<Part<u64>>(x.part[p]));
}
TOMBOLA_INLINE Lanes<double> from_bits(Lanes<u64> x) {
  TOMBOLA_BY_PART(Lanes<double>, reinterpret_cast<Part<double>>(x.part[p]));
}

TOMBOLA_INLINE WordProduct<Word> multiply_words(Word a, Word b) {
  const Word product = [&]() __attribute__((always_inline)) {
    TOMBOLA_BY_PART(Word, part_multiply_words(a.part[p], b.part[p]));
  }();
  return {product >> 32, product};
}
TOMBOLA_INLINE Word low32(Word x) { return x & Word(0xffffffffUL); }
TOMBOLA_INLINE Lanes<u64> widen(Word x) { return x; }
TOMBOLA_INLINE Word ones(Mask x) { TOMBOLA_BY_PART(Word, part_ones(x.part[p])); }
TOMBOLA_INLINE Mask test_bit(Word word, int bit) {
  TOMBOLA_BY_PART(Mask, part_test(word.part[p], (1UL << bit) - Part<u64>{}));
}
template <class T> TOMBOLA_INLINE Word load_word(Lanes<T> cell) {
  TOMBOLA_BY_PART(Word, part_widen(cell.part[p]));
}
TOMBOLA_INLINE Lanes<u32> to_cell(Word word) { return convert<u32>(word); }

/// Lane l gets `first[l]`.
template <class T> TOMBOLA_INLINE Lanes<T> load_lanes(const T* first) {
  TOMBOLA_BY_PART(Lanes<T>, part_load(first + i64{p} * part_width));
}
/// Each lane's own entry of a table that all share.
template <class T> TOMBOLA_INLINE Lanes<T> look_up(const T* table, Lanes<u64> index) {
  TOMBOLA_BY_PART(Lanes<T>, part_gather(table, index.part[p]));
}

TOMBOLA_INLINE Lanes<u64> place_in_group() {
  static constexpr u64 places[lane_count] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load_lanes(places);
}

/// Each lane's own item of its own array.
template <class T> TOMBOLA_INLINE Lanes<T> gather(const Lanes<T>* array, Lanes<u64> index) {
  return look_up(reinterpret_cast<const T*>(array), (index << 4) + place_in_group());
}

TOMBOLA_INLINE int thread_in_group() { return 0; }
TOMBOLA_INLINE bool group_any(Mask x) { return any(x); }
TOMBOLA_INLINE void group_barrier() {}
TOMBOLA_INLINE int group_count(Mask x) { return count_bits(lane_flags(x)); }
template <class T, class F> TOMBOLA_INLINE T across_threads(T x, F /*combine*/) { return x; }
template <class T> TOMBOLA_INLINE T group_sum(Lanes<T> x) {
  T sum = 0;
  for (int lane = 0; lane < lane_count; ++lane) sum += lane_of(x, lane);
  return sum;
}

/// Counts the lanes of masks.
class LaneCount {
 public:
  TOMBOLA_INLINE void add(Mask x) {
    if constexpr (masks_are_bits)
      count_ += count_bits(part_flags(x.part[0])) + count_bits(part_flags(x.part[1]));
    if constexpr (!masks_are_bits) by_lane_ -= ones(x);
  }
  TOMBOLA_INLINE void add(u64 count) { count_ += count; }
  TOMBOLA_INLINE u64 total() const { return count_ + (masks_are_bits ? 0 : group_sum(by_lane_)); }

 private:
  u64 count_ = 0;
  Word by_lane_{0};
};

}  // namespace tombola
