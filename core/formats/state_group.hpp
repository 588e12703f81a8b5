// A results file's `state`: what resuming and merging need, and the checksums.
#pragma once

#include "core/formats/file.hpp"
#include "core/support/hdf5.hpp"

namespace tombola {

void write_state(hid_t parent, const Outcome& outcome);
/// Once the rest of the outcome has been read, which it checks.
void read_state(hid_t parent, Outcome& outcome, Reading reading);

}  // namespace tombola
