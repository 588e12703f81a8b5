// Takes each lane of a kernel through its run of an enumeration's cases.
#pragma once

#include "core/codegen/items.hpp"

namespace tombola::loops {

class Stepping {
 public:
  /// Declares the arrangements' cells, and unranks each lane's first case.
  Stepping(const Graph& graph, Items& items, Builder& builder);
  /// Once the model has been written: moves on to the next case, like an odometer whose last input
  /// is fastest.
  void write_step();

 private:
  struct Digit {
    const Arrangement* arrangement;
    Expr cells;
    /// How many cases it has, and which of them each lane is at.
    Expr cases;
    Expr rank;
  };

  Expr call(const Digit& digit, const std::string& function, std::vector<Expr> operands);
  Expr lane_items(const Digit& digit);
  /// For one lane, steps the digits from number `k` on until one has had a next case.
  void carry(std::size_t k, Block& block, Expr moved);

  Builder& build_;
  std::vector<Digit> digits_;
};

}  // namespace tombola::loops
