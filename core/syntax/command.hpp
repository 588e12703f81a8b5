// The program that an outside model runs, as an experiment describes it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/syntax/tree.hpp"

namespace tombola {

struct Command {
  /// The program, then its arguments.
  std::vector<std::string> words;
  /// Each result's name and its length, which is 0 for a number.
  std::vector<std::pair<std::string, std::int64_t>> results;
  /// The most rows for one process, how many processes run at once, and the seconds for each.
  std::optional<std::uint64_t> batch;
  std::optional<std::uint64_t> workers;
  std::optional<double> timeout;
};

/// From the mapping of a function that has the key `command`.
Command command_of(const Tree& tree);

}  // namespace tombola
