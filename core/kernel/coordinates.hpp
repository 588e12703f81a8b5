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

/// Independent random coordinates, two words each. Neighbouring dimensions share a Philox block.
class RandomCoordinates {
 public:
  TOMBOLA_INLINE RandomCoordinates(u64 seed, u32 stream, U64 sample)
      : random_(seed, stream, sample) {}

  TOMBOLA_INLINE F64 operator[](i64 dimension) {
    if (low32(dimension / 2) != block_) {
      block_ = low32(dimension / 2);
      words_ = random_.block(block_);
    }
    const bool first = dimension % 2 == 0;
    return unit_interval(first ? words_.a : words_.c, first ? words_.b : words_.d);
  }

 private:
  RandomWords<Word> random_;
  FourWords<Word> words_{};
  u32 block_ = ~0U;
};

}  // namespace tombola
