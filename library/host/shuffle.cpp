// A long shuffle on the host. Random bits are named by the depth and by an item's place in the whole
// array, so how the work is shared among threads cannot change the order.
#include <sys/mman.h>

#include <array>
#include <cstring>
#include <memory>

#include "library/host/support.hpp"

namespace tombola::bulk {
namespace {

/// Random bits are made for this many items at a time.
constexpr u64 batch = 2048;

using Counts = std::array<u64, 256>;

/// Turns word i into a number from 0 to first + i, and says if any of them may be biased.
TOMBOLA_VECTORISED bool bound_words(const u32* words, u32 first, u32 count, u32* __restrict drawn) {
  u32 suspect = 0;
  for (u32 i = 0; i < count; ++i) {
    const u32 bound = first + i + 1;
    drawn[i] = multiply_words(words[i], bound).high;
    suspect |= words[i] * bound < bound ? 1 : 0;
  }
  return suspect != 0;
}

/// `Size` is the bytes of an item, or 0 if that is known only at run time.
template <u64 Size> class Shuffle {
 public:
  Shuffle(std::byte* items, std::byte* spare, u64 item_bytes, u64 seed, const ShuffleSizes& sizes)
      : buffers_{items, spare}, item_bytes_(item_bytes), seed_(seed), sizes_(sizes) {}

  /// Of items that are in buffer `depth % 2`. They end in buffer 0.
  void shuffle(u64 start, u64 count, u32 depth, u64 threads) const {
    if (count <= sizes_.leaf_capacity) return shuffle_leaf(start, low32(count), depth);
    const u32 buckets = 1U << sizes_.first_bits(sizes_.bits_for(count));
    const u64 share = ((count - 1) / threads / batch + 1) * batch;
    Counts alone{};
    std::vector<Counts> several(threads > 1 ? threads : 0);
    const std::span<Counts> places = threads > 1 ? std::span(several) : std::span(&alone, 1);
    in_pieces(count, share, threads, [&](u64 first, u64 size) {
      count_buckets(start + first, size, depth, buckets, places[first / share]);
    });
    std::array<u64, 257> starts{start};
    for (u32 bucket = 0; bucket < buckets; ++bucket) {
      u64& end = starts[bucket + 1] = starts[bucket];
      for (Counts& own : places) end += std::exchange(own[bucket], end);
    }
    in_pieces(count, share, threads, [&](u64 first, u64 size) {
      scatter(start + first, size, depth, buckets, places[first / share]);
    });
    in_parallel(buckets, threads, [&](u64 bucket) {
      shuffle(starts[bucket], starts[bucket + 1] - starts[bucket], depth + 1, 1);
    });
  }

 private:
  u64 bytes() const { return Size != 0 ? Size : item_bytes_; }
  std::byte* item(u32 depth, u64 i) const { return buffers_[depth % 2] + i * bytes(); }

  /// Calls `use(first, count, bytes)` with a random byte for each item.
  template <class F> void with_random_bytes(u64 start, u64 count, u32 depth, F use) const {
    std::array<u32, batch / 4> words;
    for (u64 done = 0; done < count; done += batch) {
      const u64 size = lesser(batch, count - done);
      philox_blocks(seed_, bucket_streams + depth, 0, start + done, (size + 15) / 16, words.data());
      use(start + done, size, reinterpret_cast<const unsigned char*>(words.data()));
    }
  }

  void count_buckets(u64 start, u64 count, u32 depth, u32 buckets, Counts& counts) const {
    Counts of_bytes{};
    with_random_bytes(start, count, depth,
                      [&](u64 /*first*/, u64 size, const unsigned char* drawn) {
                        TOMBOLA_UNROLL(4)
                        for (u64 i = 0; i < size; ++i) ++of_bytes[drawn[i]];
                      });
    for (u32 byte = 0; byte < of_bytes.size(); ++byte)
      counts[byte & (buckets - 1)] += of_bytes[byte];
  }

  void scatter(u64 start, u64 count, u32 depth, u32 buckets, const Counts& places) const {
    std::array<std::byte*, 256> next;
    for (u32 bucket = 0; bucket < buckets; ++bucket) next[bucket] = item(depth + 1, places[bucket]);
    const u64 step = bytes();
    with_random_bytes(start, count, depth, [&](u64 first, u64 size, const unsigned char* drawn) {
      const std::byte* from = item(depth, first);
      TOMBOLA_UNROLL(4)
      for (u64 i = 0; i < size; ++i, from += step) {
        std::byte* const to = next[drawn[i] & (buckets - 1)];
        next[drawn[i] & (buckets - 1)] = to + step;
        // There are more streams of writes than the processor can follow.
        __builtin_prefetch(to + 64, 1);
        std::memcpy(to, from, step);
      }
    });
  }

  /// Fisher and Yates's shuffle, inside out, so that it moves the items home as it goes.
  void shuffle_leaf(u64 start, u32 count, u32 depth) const {
    const u64 step = bytes();
    const std::byte* const from = item(depth, start);
    std::byte* const to = item(0, start);
    std::array<u32, batch> words;
    std::array<u32, batch> drawn;
    for (u32 first = 0; first < count; first += batch) {
      const u32 size = lesser<u32>(batch, count - first);
      philox_blocks(seed_, leaf_stream, 0, start + first, (size + 3) / 4, words.data());
      if (bound_words(words.data(), first, size, drawn.data())) {
        for (u32 k = 0, bound = first + 1; k < size; ++k, ++bound) {
          if (words[k] * bound < bound && words[k] * bound < (0 - bound) % bound)
            drawn[k] = low32(Random(seed_, mending_stream, start + first + k).below(bound));
        }
      }
      TOMBOLA_UNROLL(4)
      for (u64 k = 0; k < size; ++k)
        insert(from + (first + k) * step, to + (first + k) * step, to + drawn[k] * step, step);
    }
  }

  /// Moves what is at `place` to `end`, and `item` to `place`. Any of them may be the same.
  static void insert(const std::byte* item, std::byte* end, std::byte* place, u64 bytes) {
    constexpr u64 most = Size != 0 ? Size : 64;
    for (u64 done = 0; done < (Size != 0 ? Size : bytes); done += most) {
      const u64 size = Size != 0 ? Size : lesser(most, bytes - done);
      std::array<std::byte, most> held;
      std::memcpy(held.data(), item + done, size);
      std::memmove(end + done, place + done, size);
      std::memcpy(place + done, held.data(), size);
    }
  }

  std::array<std::byte*, 2> buffers_;
  u64 item_bytes_;
  u64 seed_;
  ShuffleSizes sizes_;
};

/// In large pages if the system has them: touching small ones first would cost more than the shuffle.
std::unique_ptr<std::byte[]> allocate(u64 bytes) {
  constexpr u64 page = 2 << 20;
  auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
  const u64 skipped = (0 - reinterpret_cast<u64>(memory.get())) % page;
  if (bytes > skipped + page)
    madvise(&memory[skipped], (bytes - skipped) / page * page, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

void shuffle_on_host(void* items, u64 count, u64 item_bytes, u64 seed, int threads,
                     std::span<std::byte> scratch, const ShuffleSizes& sizes) {
  const u64 needed = count > sizes.leaf_capacity ? count * item_bytes : 0;
  const std::unique_ptr<std::byte[]> own = scratch.size() < needed ? allocate(needed) : nullptr;
  const auto run = [&]<u32 Size>(Constant<Size>) {
    Shuffle<Size>(static_cast<std::byte*>(items), own ? own.get() : scratch.data(), item_bytes,
                  seed, sizes)
        .shuffle(0, count, 0, threads_for(threads, count));
  };
  switch (item_bytes) {
    case 1:
      return run(Constant<1>());
    case 2:
      return run(Constant<2>());
    case 4:
      return run(Constant<4>());
    case 8:
      return run(Constant<8>());
    case 16:
      return run(Constant<16>());
    default:
      return run(Constant<0>());
  }
}

}  // namespace tombola::bulk
