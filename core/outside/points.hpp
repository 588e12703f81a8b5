// The points at which one outside model has been evaluated, in a hash table by their arguments.
#pragma once

#include <span>
#include <vector>

#include "tombola/detail/scalar.hpp"

namespace tombola {

class KnownPoints {
 public:
  /// A point is a row of `width` numbers, which starts with its arguments.
  KnownPoints(i64 argument_width, i64 width) : argument_width_(argument_width), width_(width) {}

  i64 argument_width() const { return argument_width_; }
  i64 width() const { return width_; }
  i64 size() const { return std::ssize(pinned_); }
  std::span<double> rows_from(i64 first) { return std::span(rows_).subspan(first * width_); }

  /// The number of the point that each row of arguments names, or -1 if it holds a NaN. New points
  /// come after all the others, and are not yet answered.
  std::vector<i64> find_or_add(std::span<const double> arguments, bool pins);
  /// For rows of its own, once their results have been filled in.
  void note_answered(std::span<const double> rows);
  bool is_answered(i64 point) const { return answered_[point]; }
  /// Adds whole rows, and pins them.
  void restore(std::span<const double> rows);

  i64 unpinned() const { return unpinned_; }
  /// Every point must have been answered.
  void forget_unpinned();

 private:
  /// Of each row's arguments, and then some zeros for `slot_of` to look ahead at.
  std::vector<u64> hashes_of(std::span<const double> rows, i64 stride) const;
  /// The slot that holds the point, or the empty one where it belongs. `hashes` starts at its own.
  u32& slot_of(const double* arguments, const u64* hashes);
  u32 number_mask() const { return slots_.size() - 1; }
  u32 tag_of(u64 hash) const { return (hash >> 32) & ~number_mask(); }
  void index_points(u64 slots);

  i64 argument_width_;
  i64 width_;
  std::vector<double> rows_;
  std::vector<bool> pinned_;
  std::vector<bool> answered_;
  i64 unpinned_ = 0;
  /// Open addressing, with at most half of the slots in use. The low bits of a slot hold a point's
  /// number plus 1. The rest hold part of its hash, which saves reading other points' rows.
  std::vector<u32> slots_;
};

}  // namespace tombola
