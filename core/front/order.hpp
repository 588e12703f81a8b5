// The order in which an experiment's names can be computed.
#pragma once

#include <set>

#include "core/syntax/experiment.hpp"

namespace tombola {

/// Indices into `entries`, in groups, each after all that it reads. A group of several is calls of
/// `each` that read one another; any other cycle is an error. `names_read` is by entry.
std::vector<std::vector<std::size_t>> evaluation_order(
    const std::vector<const Entry*>& entries, const std::vector<std::set<std::string>>& names_read);

}  // namespace tombola
