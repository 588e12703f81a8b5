// The processes that share a run under mpirun. Open MPI is loaded only there, so a plain run pays
// nothing for it, and is a single rank.
#pragma once

#include "core/accumulate/layout.hpp"

namespace tombola {

class Ranks {
 public:
  /// Joins the other ranks, if this process was started as one. Unless the user `insists`, a
  /// process that an MPI program started stays alone, and the wait for the others has a limit.
  static Ranks join(bool insists);

  /// Whether this tombola was built with MPI.
  static bool available();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool leads() const { return rank_ == 0; }
  /// Among the ranks on this machine.
  int local_rank() const { return local_rank_; }
  int local_size() const { return local_size_; }

  // Every rank must make these calls together.
  /// Replaces each value by the greatest that any rank has.
  void agree_on_greatest(std::span<double> values) const;
  /// The text of the lowest rank whose text is not empty.
  std::string agree_on_first(std::string text) const;
  /// Merges all ranks' words into the leader's.
  void merge(Words& words, const Layout& layout) const;
  void leave() const;

  /// Ends every rank.
  void abort(int status) const;

 private:
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace tombola
