// The ways in which a sampler hands a sample's coordinates to the model, which reads `point[d]`.
#pragma once

#include "core/kernel/fold.hpp"

namespace tombola {

/// All coordinates, computed at once.
template <int Dimensions> struct StoredCoordinates {
  F64 values[Dimensions > 0 ? Dimensions : 1];

  TOMBOLA_INLINE F64 operator[](i64 dimension) const { return values[dimension]; }
};

/// Coordinates from a scalar function `coordinate(point, dimension)`, computed when read.
template <class F> class ScalarCoordinates {
 public:
  TOMBOLA_INLINE ScalarCoordinates(const Block& block, const Visit& visit, F coordinate)
      : index_(visit.point()),
        // A plugin is never asked for a point beyond the run's last.
        first_(block.first_point),
        last_(block.first_point + (block.points - 1)),
        seed_(block.seed),
        replicate_(block.replicate),
        replicates_(block.replicates),
        coordinate_(coordinate) {}

  TOMBOLA_INLINE F64 operator[](i64 dimension) const {
    return from_lanes<double>([&](int lane) {
      const u64 index = first_ + lesser(lane_of(index_, lane) - first_, last_ - first_);
      const Point point{index, index * replicates_ + replicate_, replicate_, seed_};
      return coordinate_(point, static_cast<int>(dimension));
    });
  }

 private:
  U64 index_;
  u64 first_;
  u64 last_;
  u64 seed_;
  u32 replicate_;
  u32 replicates_;
  F coordinate_;
};

/// The two random coordinates that one block of Philox gives.
struct CoordinatePair {
  F64 first;
  F64 second;
};

TOMBOLA_INLINE CoordinatePair pair_of(const RandomWords<Word>& random, u64 number) {
  const FourWords<Word> words = random.block(low32(number), low32(number >> 32));
  return {unit_interval(words.a, words.b), unit_interval(words.c, words.d)};
}

/// Independent random coordinates. Reading an even dimension keeps the next one in hand, so each
/// input that a loop steps through has a copy of its own.
class RandomCoordinates {
 public:
  TOMBOLA_INLINE RandomCoordinates(u64 seed, u32 stream, U64 sample)
      : random_(seed, stream, sample) {}

  /// Dimensions 2*number and 2*number + 1.
  template <class I> TOMBOLA_INLINE CoordinatePair pair(I number) const {
    return pair_of(random_, number + 0U);
  }

  /// An `int` unless there are too many dimensions for one.
  template <class I> TOMBOLA_INLINE F64 operator[](I index) {
    const auto dimension = index + 0U;
    if (dimension % 2 == 0) {
      const CoordinatePair both = pair(dimension / 2);
      kept_ = both.second;
      kept_pair_ = low32(dimension / 2);
      return both.first;
    }
    return any(kept_pair_ != low32(dimension / 2)) ? second_of(random_, dimension / 2) : kept_;
  }

 private:
  static TOMBOLA_OUTLINE F64 second_of(RandomWords<Word> random, u64 number) {
    return pair_of(random, number).second;
  }

  RandomWords<Word> random_;
  F64 kept_{0.0};
  u32 kept_pair_ = ~0U;
};

}  // namespace tombola
