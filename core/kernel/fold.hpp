// The loop around a generated model: which samples a block holds, and which lane takes each.
#pragma once

#include "core/kernel/arrays.hpp"
#include "core/kernel/launch.hpp"
#include "core/kernel/reductions.hpp"
#include "core/kernel/sorting.hpp"
#include "core/kernel/words.hpp"
#include "tombola/random.hpp"

#if !defined(TOMBOLA_SHARED_WORDS)
#define TOMBOLA_SHARED_WORDS 0
#endif

namespace tombola {

/// The 32-bit words that a GPU's shared memory offers.
inline constexpr u64 shared_capacity = TOMBOLA_SHARED_WORDS;

/// Consecutive points of one replicate, reduced by one group of lanes in a fixed order.
struct Block {
  u64 seed;
  u64 first_point;
  u32 points;
  u32 replicate;
  u32 replicates;
  bool contended;
  u64* pooled;
  u64* own;
  u32* shared;
  char* scratch;
  const u64* halt;

  /// An array in scratch memory, after arrays that take `offset` bytes for each sample in flight.
  template <class T> TOMBOLA_INLINE T* array(u64 offset, i64 size) const {
    return reinterpret_cast<T*>(scratch + offset * group_size) + thread_in_group() * size;
  }

  /// Whether the host wants the kernel to give up. The accumulators are then of no use.
  TOMBOLA_INLINE bool is_halted() const {
    const bool halted = read_word(halt) != 0;
#if defined(__CUDACC__)
    // The rest of the warp would wait for a thread that only returned.
    if (halted) asm volatile("exit;");
#endif
    return halted;
  }
};

enum class Order {
  /// Neighbouring lanes take neighbouring points.
  side_by_side,
  /// Each lane takes a run of points, so that it can step from one case to the next.
  in_runs,
  /// On a GPU the threads of a warp share one sample, and divide its long loops among them.
  shared,
};

/// The samples in flight. What the lanes hold is worked out when asked for, which is seldom.
struct Visit {
  TOMBOLA_INLINE Mask active() const { return Word(done) < room && possible; }
  TOMBOLA_INLINE U64 point() const { return first_point + U64(done); }
  TOMBOLA_INLINE U64 sample() const { return first_sample + U64(samples_done); }

  /// Cases that cannot happen take no part. Those below `least`, which is at least -707, weigh 0.
  TOMBOLA_INLINE void weigh(F64 log_probability, F64 least) {
    const Mask slight = log_probability < least;
    const Mask can_happen = log_probability > F64(-infinity());
    weight = 0.0;
    weightless = all(slight && can_happen);
    if (weightless) return;
    weight = select(slight, F64(0.0), plain_exp(log_probability));
    const Mask in_range = log_probability < F64(708.0);
    if (all(in_range && can_happen)) return;
    whole = false;
    possible = log_probability != F64(-infinity());
    weight = select(in_range, weight, log_probability * infinity());
  }

  /// Each lane's first point and sample, and the points from there to the block's end.
  U64 first_point;
  U64 first_sample;
  Word room;
  u32 replicates;
  /// How many points each lane has moved on, and how many samples that makes.
  u32 done = 0;
  u32 samples_done = 0;
  /// If set, every lane is active, and its weight is a number.
  bool whole = false;
  Mask possible{true};
  /// The probabilities, where cases are not equally likely.
  F64 weight{1.0};
  /// If set, every weight is 0.
  bool weightless = false;
};

/// An item of the sample's row in a table, which starts with the bits of its first sample and of its
/// numbers of rows and columns. A lane whose sample has no row takes no part, and reads the first.
TOMBOLA_INLINE F64 given_number(const double* table, const Visit& visit, U64 column) {
  const U64 row = visit.sample() - U64(bits_of(table[0]));
  const U64 start = select(row < U64(bits_of(table[1])), row, U64(0)) * U64(bits_of(table[2]));
  return look_up(table + 3, start + column);
}

template <Order How, u32 Steps> class Walk {
 public:
  static constexpr bool alone = How == Order::shared && on_gpu;
  static constexpr u32 width = alone ? 1 : group_size;
  static constexpr u32 block_points = width * Steps;

  TOMBOLA_INLINE explicit Walk(const Block& block) : end_(lesser(Steps * stride, block.points)) {
    constexpr u32 spacing = alone ? 0 : (How == Order::in_runs ? Steps : 1);
    const Word offset = low32(place_in_group() * U64(spacing));
    const Mask takes_part = offset < Word(block.points) && Mask(!alone || thread_in_group() == 0);
    visit_.room = select(takes_part, Word(block.points) - offset, Word(0));
    visit_.first_point = U64(block.first_point) + widen(offset);
    visit_.first_sample = visit_.first_point * U64(block.replicates) + U64(block.replicate);
    visit_.replicates = block.replicates;
    visit_.whole = !alone && block.points == block_points;
  }

  TOMBOLA_INLINE bool more() const { return visit_.done < end_; }
  TOMBOLA_INLINE Visit visit() const { return visit_; }
  /// The case that a lane starts at; a lane beyond the block's end repeats its last.
  TOMBOLA_INLINE u64 first_case(const Block& block, int lane) const {
    return lesser(lane_of(visit_.point(), lane), block.first_point + (block.points - 1));
  }
  TOMBOLA_INLINE void advance() {
    // Threads that part ways in a long sample must not stay apart for the next.
    if constexpr (Steps < 256) group_barrier();
    visit_.done += stride;
    visit_.samples_done += stride * visit_.replicates;
  }

 private:
  static constexpr u32 stride = How == Order::in_runs ? 1 : width;

  Visit visit_;
  u32 end_;
};

/// Which of an input's cases each lane is at.
using LaneRanks = u64[lane_count];

/// A loop that the threads sharing a sample divide starts at `thread_in_group()`, and strides so.
inline constexpr int shared_stride = on_gpu ? group_size : 1;

template <class Model, class Arguments>
TOMBOLA_INLINE void fold_task(const Arguments& arguments, const Launch& launch, u64 task,
                              u32* shared, char* scratch) {
  constexpr u64 size = Model::Walk::block_points;
  const u64 replicate = task / launch.blocks;
  const u64 first = launch.first_point + (task % launch.blocks) * size;
  if (launch.last_sample < replicate) return;
  const u64 last = (launch.last_sample - replicate) / launch.replicates;
  if (first > last) return;
  Model::fold(arguments,
              Block{.seed = launch.seed,
                    .first_point = first,
                    .points = low32(lesser(last - first, size - 1) + 1),
                    .replicate = low32(replicate),
                    .replicates = launch.replicates,
                    .contended = launch.contended != 0,
                    .pooled = launch.words,
                    .own = launch.words + launch.pooled_words + replicate * launch.replicate_words,
                    .shared = shared,
                    .scratch = scratch,
                    .halt = launch.halt});
}

#if defined(__CUDACC__)

/// Adds counters kept in shared memory to their words, once the kernel's work is done.
__device__ __forceinline__ void spill_counts(const u32* shared, u64 at, u64 count, u64* words) {
  if (at + count > shared_capacity) return;
  for (u64 i = threadIdx.x; i < count; i += blockDim.x) {
    if (shared[at + i] != 0) add_word(words + i, shared[at + i], true);
  }
}

template <class Model, class Arguments>
__device__ __forceinline__ void fold_on_gpu(const Arguments& arguments, const Launch& launch,
                                            u32 shared_words) {
  extern __shared__ __align__(16) u32 shared[];
  // An empty launch only reserves memory, and has no tables yet.
  if (launch.blocks == 0) return;
  for (u32 i = threadIdx.x; i < shared_words; i += blockDim.x) shared[i] = 0;
  __syncthreads();
  Model::stage(arguments, shared);
  __syncthreads();
  const u64 warps = static_cast<u64>(gridDim.x) * blockDim.x / group_size;
  // Neighbouring tasks go to different multiprocessors, so that a last, partial wave is spread over
  // them all. The shuffle shows the compiler that a warp has one task, for its uniform registers.
  const u64 warp =
      widen(__shfl_sync(whole_warp, threadIdx.x / group_size, 0)) * gridDim.x + blockIdx.x;
  char* const scratch = launch.scratch + warp * group_size * Model::scratch_bytes;
  for (u64 task = warp; task < launch.blocks * launch.replicates; task += warps) {
    // The thread that flushed the last block may lag, and the warp would then run everything twice.
    group_barrier();
    fold_task<Model>(arguments, launch, task, shared, scratch);
  }
  __syncthreads();
  Model::spill(shared, launch.words);
}

#define TOMBOLA_ENTRY(Model, Arguments)                                             \
  extern "C" {                                                                      \
  __constant__ Arguments tombola_arguments;                                         \
  __global__ void tombola_fold(tombola::Launch launch, tombola::u32 shared_words) { \
    tombola::fold_on_gpu<Model>(tombola_arguments, launch, shared_words);           \
  }                                                                                 \
  }

#else

TOMBOLA_INLINE void spill_counts(const u32* /*shared*/, u64 /*at*/, u64 /*count*/, u64* /*words*/) {
}

#define TOMBOLA_ENTRY(Model, Arguments)                                                          \
  extern "C" __attribute__((visibility("default"))) void tombola_fold(                           \
      const void* arguments, const tombola::Launch* launch, tombola::u64 task) {                 \
    tombola::fold_task<Model>(*static_cast<const Arguments*>(arguments), *launch, task, nullptr, \
                              launch->scratch);                                                  \
  }

#endif

}  // namespace tombola
