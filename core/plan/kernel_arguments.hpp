// The struct through which numbers, tables and plugins' states reach a kernel.
#pragma once

#include <functional>
#include <span>

#include "core/formula/graph.hpp"
#include "core/plan/plan.hpp"

namespace tombola {

class KernelArguments {
 public:
  /// These return C++ for a pointer to a constant's items. `numbers` suits reads at one index for
  /// all lanes: small arrays go inside the struct, which is a GPU's constant memory.
  std::string numbers(const Graph& graph, NodeId id);
  std::string table(const Graph& graph, NodeId id);
  /// A table that is filled in later, by `fill`.
  std::pair<std::size_t, std::string> reserve_table();
  void fill(std::size_t table, std::vector<double> items);
  /// A table of zeros that starts on a cache line, for the caller to fill.
  std::pair<std::span<double>, std::string> aligned_table(std::size_t size);

  /// Wraps `leading` in what a sampler's or arrangement's functions take: the state before it, or
  /// else the parameters after it.
  std::string call_arguments(const Graph& graph, const Prepared& prepared,
                             const std::string& leading);
  std::string state(const Prepared& prepared);

  std::string declaration() const;
  /// The struct's bytes, with each table at the address that `place` gives it.
  std::vector<char> bytes(const std::function<const void*(const KernelTable&)>& place) const;

 private:
  std::vector<double> numbers_;
  std::vector<KernelTable> tables_;
  std::vector<const Prepared*> states_;
  std::map<NodeId, std::size_t> number_places_;
  std::map<NodeId, std::size_t> table_places_;
};

}  // namespace tombola
