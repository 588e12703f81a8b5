// Whole-number types, and the one-lane forms of the operations that kernels have for many lanes.
// Kernel headers include no library header: each would cost every experiment compile time.
#pragma once

#if defined(__CUDACC_RTC__)
#define TOMBOLA_FUNCTION __device__ inline
#define TOMBOLA_INLINE __device__ __forceinline__
#define TOMBOLA_OUTLINE __device__ __noinline__ inline
#elif defined(__CUDACC__)
#define TOMBOLA_FUNCTION __host__ __device__ inline
#define TOMBOLA_INLINE __host__ __device__ __forceinline__
#define TOMBOLA_OUTLINE __host__ __device__ __noinline__ inline
#else
#define TOMBOLA_FUNCTION inline
#define TOMBOLA_INLINE inline __attribute__((always_inline))
#define TOMBOLA_OUTLINE inline __attribute__((noinline))
#endif

#define TOMBOLA_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__)
#define TOMBOLA_UNROLL(times) TOMBOLA_PRAGMA(unroll times)
#elif defined(__CUDACC__)
#define TOMBOLA_UNROLL(times)
#else
#define TOMBOLA_UNROLL(times) TOMBOLA_PRAGMA(GCC unroll times)
#endif

namespace tombola {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long;
using i64 = long;
static_assert(sizeof(u64) == 8, "tombola needs a platform where long has 64 bits");

#if defined(__CUDACC__)
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// The samples that a CPU thread has in flight. Several vectors' worth, since one alone would spend
/// most of its time waiting for the last operation.
inline constexpr int cpu_lanes = 16;

template <u32 Value> struct Constant {
  static constexpr u32 value = Value;
};

template <class A, class B> inline constexpr bool same_type = false;
template <class A> inline constexpr bool same_type<A, A> = true;

#if defined(__CUDA_ARCH__)
TOMBOLA_INLINE u64 bits_of(double x) { return __double_as_longlong(x); }
TOMBOLA_INLINE double from_bits(u64 x) { return __longlong_as_double(x); }
TOMBOLA_INLINE int count_bits(u64 x) { return __popcll(x); }
TOMBOLA_INLINE int lowest_bit(u64 x) { return __ffsll(x) - 1; }
TOMBOLA_INLINE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
#else
TOMBOLA_INLINE u64 bits_of(double x) { return __builtin_bit_cast(u64, x); }
TOMBOLA_INLINE double from_bits(u64 x) { return __builtin_bit_cast(double, x); }
TOMBOLA_INLINE int count_bits(u64 x) { return __builtin_popcountl(x); }
TOMBOLA_INLINE int lowest_bit(u64 x) { return __builtin_ctzl(x); }
TOMBOLA_INLINE u64 multiply_high(u64 a, u64 b) {
  return static_cast<u64>((static_cast<__uint128_t>(a) * b) >> 64);
}
#endif

TOMBOLA_INLINE double infinity() { return from_bits(0x7ffUL << 52); }
TOMBOLA_INLINE double not_a_number() { return from_bits(0xfffUL << 51); }
inline constexpr double largest_below_one = 1 - 0x1p-53;

template <class T> TOMBOLA_INLINE T select(bool take, T a, T b) { return take ? a : b; }
#if defined(__CUDACC__)
TOMBOLA_INLINE bool any(bool x) { return x; }
#else
/// As for lanes, the compiler is told to expect that it does not hold.
TOMBOLA_INLINE bool any(bool x) { return __builtin_expect(static_cast<i64>(x), 0) != 0; }
#endif
TOMBOLA_INLINE bool all(bool x) { return !any(!x); }

/// The lesser and the greater; `b` where either is NaN.
template <class T> TOMBOLA_INLINE T lesser(T a, T b) { return select(a < b, a, b); }
template <class T> TOMBOLA_INLINE T greater(T a, T b) { return select(a > b, a, b); }

/// Code written for words of 32 bits also runs in 64-bit lanes. There `low`, and any sum or left
/// shift, may hold litter above bit 31, which `low32` clears and `multiply_words` ignores.
template <class W> struct WordProduct {
  W high;
  W low;
};
TOMBOLA_INLINE WordProduct<u32> multiply_words(u32 a, u32 b) {
#if defined(__CUDA_ARCH__)
  // One instruction, where a product of 64 bits by a constant takes two.
  return {__umulhi(a, b), a * b};
#else
  const u64 product = static_cast<u64>(a) * b;
  return {static_cast<u32>(product >> 32), static_cast<u32>(product)};
#endif
}
TOMBOLA_INLINE u32 low32(u64 x) { return static_cast<u32>(x); }
TOMBOLA_INLINE u64 widen(u32 x) { return x; }
TOMBOLA_INLINE double large_to_double(u64 x) { return static_cast<double>(x); }
/// A word of all ones where `x` holds, so that subtracting it counts.
TOMBOLA_INLINE u32 ones(bool x) { return x ? ~0U : 0U; }
TOMBOLA_INLINE bool test_bit(u32 word, int bit) { return ((word >> bit) & 1U) != 0; }

}  // namespace tombola
