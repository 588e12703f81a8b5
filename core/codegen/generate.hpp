// From a program of the array IR to loops, and from those to a kernel.
#pragma once

#include "core/codegen/loop_ir.hpp"

namespace tombola {

/// The program must have been through `optimize`, and its graph must outlive the result.
std::unique_ptr<loops::LoopProgram> make_loops(const Program& program);

/// The loop IR as text, for `tombola check --show loops`.
std::string loops_text(const loops::LoopProgram& program);

/// The one C++ source that serves both devices. It must follow tombola/plugin.hpp and the
/// headers of users' plugins.
std::string cpp_source(const loops::LoopProgram& program);

}  // namespace tombola
