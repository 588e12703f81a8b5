// Takes the calls of outside models out of a program.
#pragma once

#include "core/front/plan.hpp"

namespace tombola {

/// Lists them in the program, and makes it read their results from the table of `given` nodes.
void take_out_outside_calls(const Plan& plan, Program& program);

}  // namespace tombola
