// Whole numbers with a given sum, each between bounds of its own, in lexicographic order.
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::compositions {

struct Space {
  const double* low;
  /// How far each part may go above its low bound.
  const double* room;
  /// For part k and each r, the ways in which the parts after k can take less than r above their
  /// low bounds. These wrap round at 2^64, but the differences that are needed are below that.
  const u64* ways_below;
  /// What is left to share once every part has its low bound.
  i64 spare;
};

/// `Bounded` says whether any part may reach its high bound before the spare runs out.
template <int Parts, bool Bounded> struct Order {
  static TOMBOLA_INLINE void unrank(const Space& space, u64 rank, Items<double> x) {
    i64 left = space.spare;
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < Parts - 1; ++k) {
      // The cases in which part k takes less than t are those that leave more than left - t.
      const u64* const ways = space.ways_below + k * (space.spare + 2);
      i64 taken = 0;
      for (i64 most = lesser(left, static_cast<i64>(space.room[k])); taken < most;) {
        const i64 middle = (taken + most + 1) / 2;
        if (ways[left + 1] - ways[left + 1 - middle] <= rank) {
          taken = middle;
        } else {
          most = middle - 1;
        }
      }
      rank -= ways[left + 1] - ways[left + 1 - taken];
      x[k] = space.low[k] + static_cast<double>(taken);
      left -= taken;
    }
    x[Parts - 1] = space.low[Parts - 1] + static_cast<double>(left);
  }

  /// Raises the last part that has room and has something after it, then pushes what is after it
  /// as far to the end as it will go.
  static TOMBOLA_INLINE Mask next(const Space& space, F64* x) {
    if constexpr (Parts > 1) {
      if (all(x[Parts - 1] > low(space, Parts - 1) && has_room(space, Parts - 2, x))) {
        x[Parts - 2] += 1.0;
        x[Parts - 1] -= 1.0;
        return Mask(true);
      }
    }
    // First empty the parts after the one that is raised, then deal out what they held, less one.
    F64 after(0.0);
    Mask any_after(false);
    Mask raised(false);
    TOMBOLA_UNROLL(16)
    for (int k = Parts - 1; k >= 0; --k) {
      const Mask settled = raised || (any_after && has_room(space, k, x));
      any_after = any_after || x[k] > low(space, k);
      after += select(settled, F64(0.0), x[k] - low(space, k));
      x[k] = select(raised, x[k], select(settled, x[k] + 1.0, low(space, k)));
      raised = settled;
      if (k % 4 == 0 && all(raised)) break;
    }
    after -= 1.0;
    TOMBOLA_UNROLL(16)
    for (int k = Parts - 1; k >= (Bounded ? 0 : Parts - 1); --k) {
      const F64 taken = Bounded ? lesser(after, F64(space.room[k])) : after;
      x[k] += taken;
      after -= taken;
    }
    return raised;
  }

 private:
  static TOMBOLA_INLINE F64 low(const Space& space, int k) { return Bounded ? space.low[k] : 0.0; }
  static TOMBOLA_INLINE Mask has_room(const Space& space, int k, const F64* x) {
    return Bounded ? x[k] < F64(space.low[k] + space.room[k]) : Mask(true);
  }
};

#if defined(TOMBOLA_HOST)

inline constexpr i64 largest_table = 1 << 25;

/// From the ways for the later parts to take each amount, the ways with one more part that may take
/// up to `room`. Each window is the end of one run and the start of the next: nothing is subtracted.
template <class Number> std::vector<Number> with_part(const std::vector<Number>& ways, i64 room) {
  const auto size = static_cast<i64>(ways.size());
  std::vector<Number> sums(size);
  for (i64 start = 0; start < size; start += room + 1) {
    Number sum = 0;
    for (i64 r = start; r <= start + room && r < size; ++r) sums[r] = sum += ways[r];
    sum = 0;
    for (i64 back = 1; back <= room && start > 0; ++back) {
      sum += ways[start - back];
      if (start - back + room < size) sums[start - back + room] += sum;
    }
  }
  return sums;
}

/// For each part, the ways in which it and the later ones can take each amount; then a row for none.
template <class Number>
std::vector<std::vector<Number>> count_ways(const std::vector<double>& room, i64 spare) {
  std::vector<std::vector<Number>> rows(room.size() + 1, std::vector<Number>(spare + 1));
  rows.back()[0] = 1;
  for (std::size_t k = room.size(); k-- > 0;)
    rows[k] = with_part(rows[k + 1], static_cast<i64>(room[k]));
  return rows;
}

inline Space make_space(Setup& setup, const std::vector<double>& low,
                        const std::vector<double>& room, i64 spare) {
  const std::vector<std::vector<u64>> rows = count_ways<u64>(room, spare);
  std::vector<u64> ways_below;
  for (std::size_t k = 1; k < room.size(); ++k) {
    ways_below.push_back(0);
    std::inclusive_scan(rows[k].begin(), rows[k].end(), std::back_inserter(ways_below));
  }
  return {setup.table(low), setup.table(room), setup.table(std::move(ways_below)), spare};
}

/// How many of the first parts last, on average, for at least 128 cases.
inline i64 leading_parts(const std::vector<double>& room, i64 spare, long double cases) {
  std::vector<long double> ways(spare + 1);
  ways[0] = 1;
  i64 parts = 0;
  for (; parts + 1 < std::ssize(room); ++parts) {
    ways = with_part(ways, static_cast<i64>(room[parts]));
    // The later parts must have room for the rest.
    const double later = std::accumulate(room.begin() + parts + 1, room.end(), 0.0);
    const i64 least = std::max<i64>(spare - static_cast<i64>(later), 0);
    if (128 * std::accumulate(ways.begin() + least, ways.end(), 0.0L) > cases) break;
  }
  return parts;
}

/// The arguments of Order.
inline std::string order_arguments(const std::vector<double>& low, const std::vector<double>& room,
                                   i64 spare) {
  const bool bounded = std::ranges::min(room) < static_cast<double>(spare) ||
                       std::ranges::count(low, 0.0) < std::ssize(low);
  return "<" + std::to_string(room.size()) + (bounded ? ", true>" : ", false>");
}

#endif

}  // namespace tombola::compositions
