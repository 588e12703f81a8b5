// The array IR as text, for `tombola check --show ir` and for tests.
#pragma once

#include "core/ir/program.hpp"

namespace tombola {

/// A line for each node, with the bodies of loops and branches indented, and then the sinks.
std::string ir_text(const Program& program);

}  // namespace tombola
