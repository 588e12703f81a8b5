// Outputs as CSV.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

/// Quoted where needed. A text that a spreadsheet would take for a formula gets a ' before it.
std::string csv_text(std::string_view text);

/// A row for each estimate, bin, rank or kept sample; of a sweep, for each point too.
std::string output_csv(std::span<const Outcome> outcomes, const std::string& output);

}  // namespace tombola
