// What reaches a kernel beside its source: numbers, tables and plugins' states.
#pragma once

#include <functional>

#include "core/kernel/setup.hpp"

namespace tombola {

/// The members of the kernel's `Arguments` struct, in order.
struct KernelArguments {
  std::vector<double> numbers;
  std::vector<KernelTable> tables;
  /// These must outlive it.
  std::vector<const Setup*> states;

  void fill(std::size_t table, std::vector<double> items);
  /// The struct's bytes, with each table at the address that `place` gives it.
  std::vector<char> bytes(const std::function<const void*(const KernelTable&)>& place) const;
};

}  // namespace tombola
