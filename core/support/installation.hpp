// Where this program is installed, and where pip and conda may have put what it uses.
#pragma once

#include <vector>

#include "core/support/files.hpp"

namespace tombola {

/// The folder above the running program's `bin`.
Path own_prefix();

/// That folder, then those of the active venv and conda environment, then ~/.local.
std::vector<Path> environment_prefixes();

/// Each copy of a Python package such as "ziglang", those installed beside this program first.
/// No Python is started, so an environment need not be active.
std::vector<Path> python_package_folders(std::string_view package);

/// What a shell's pattern matches inside the folder, in order of name.
std::vector<Path> matching_paths(const Path& folder, std::string_view pattern);

}  // namespace tombola
