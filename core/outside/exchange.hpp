// The CSV that a command reads and writes.
#pragma once

#include "core/outside/model.hpp"

namespace tombola {

std::string arguments_csv(const Batch& batch);
/// Such as "load = 2, length = 0.5", for the first row.
std::string arguments_text(const Batch& batch);

/// Fills in the batch's results. An Error's cause says what the program did, as in "wrote 3 rows".
void read_results_csv(std::string output, const Batch& batch);

}  // namespace tombola
