// Standard normal draws for a model in single precision. One 32-bit word gives every digit that a
// float has, except far out in a tail, where more bits are drawn.
#pragma once

#include "core/kernel/fold.hpp"

namespace tombola {

class SingleNormals {
 public:
  TOMBOLA_INLINE SingleNormals(u64 seed, u32 stream, U64 sample)
      : random_(seed, stream, sample), finer_(~seed, stream, sample) {}

  /// For each i in turn, starting from a multiple of 4.
  TOMBOLA_INLINE F32 item(u32 i) {
    if (i % 4 == 0) random_.seek(i / 4);
    const Word word = random_.word();
    // The lowest bit is the sign, and the others are the probability of the nearer tail.
    const Word tail = word >> 1;
    const F32 p = fma(to_single(tail), F32(0x1p-32F), F32(0x1p-33F));
    const F32 rest = fma(to_single(tail ^ Word(0x7fffffff)), F32(0x1p-32F), F32(0x1p-33F));
    const F32 size = rest * ratio(fma(-p, p, p));
    const F32 z = select(test_bit(word, 0), -size, size);
    const Mask is_far = p < F32(0x1p-12F);
    return any(is_far) ? select(is_far, far_out(finer_, i, word), z) : z;
  }

 private:
  static TOMBOLA_INLINE F32 to_single(Word x) { return convert<float>(convert<int>(x)); }

  /// norminv(u)/(u - 1/2) for s = u(1 - u). The coefficients come from tools/fit/coefficients.py.
  static TOMBOLA_INLINE F32 ratio(F32 s) {
    constexpr float top[] = {8.557519345F,    180610.787F,     576214949.1F,
                             4.334380566e11F, 8.748097082e13F, 4.848179473e15F,
                             7.010172275e16F, 2.182768273e17F, 7.009585216e16F};
    constexpr float bottom[] = {1.0F,
                                24513.84291F,
                                88379118.11F,
                                7.562631271e10F,
                                1.778192257e13F,
                                1.197558216e15F,
                                2.263756314e16F,
                                1.069634601e17F,
                                8.531728035e16F};
    F32 above(top[8]);
    F32 below(bottom[8]);
    TOMBOLA_UNROLL(8)
    for (int k = 7; k >= 0; --k) {
      above = fma(above, s, F32(top[k]));
      below = fma(below, s, F32(bottom[k]));
    }
#if defined(__CUDACC__)
    return __fdividef(above, below);
#else
    return above / below;
#endif
  }

  static TOMBOLA_OUTLINE F32 far_out(RandomWords<Word> finer, u32 i, Word word) {
    const FourWords<Word> more = finer.block(i);
    const F64 p = (small_to_double(widen(word >> 1)) + unit_interval(more.a, more.b)) * 0x1p-32;
    const F32 z = convert<float>(norminv(p));
    return select(test_bit(word, 0), z, -z);
  }

  RandomWords<Word> random_;
  RandomWords<Word> finer_;
};

}  // namespace tombola
