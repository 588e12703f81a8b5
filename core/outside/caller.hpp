// Asks the program that ran tombola, such as Python, to evaluate one of its functions.
//
// A request is a line of JSON that gives the function's name, the rows, and the names and shapes of
// its arguments and results. The rows of arguments follow as doubles, and the reply is the rows of
// results. If its function fails, the caller stops the run with a signal.
#pragma once

#include "core/outside/model.hpp"

namespace tombola {

/// Fills in the batch's results. A signal that a SignalTrap notes throws Interrupted.
void ask_caller(int socket, const Batch& batch);

}  // namespace tombola
