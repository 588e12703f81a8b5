#include "library/host/support.hpp"

namespace tombola::bulk {
namespace {

TOMBOLA_VECTORISED void write_blocks(u64 seed, u32 stream, u32 block, u64 first_sample, u64 count,
                                     u32* __restrict a, u32* __restrict b, u32* __restrict c,
                                     u32* __restrict d) {
  for (u64 i = 0; i < count; ++i) {
    const FourWords<u32> words = RandomWords<u32>(seed, stream, first_sample + i).block(block);
    a[i] = words.a;
    b[i] = words.b;
    c[i] = words.c;
    d[i] = words.d;
  }
}

}  // namespace

void philox_blocks(u64 seed, u32 stream, u32 block, u64 first_sample, u64 count, u32* words) {
  write_blocks(seed, stream, block, first_sample, count, words, words + count, words + 2 * count,
               words + 3 * count);
}

}  // namespace tombola::bulk
