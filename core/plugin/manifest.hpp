// Reads the manifest: the comment at the top of a plugin's header.
#pragma once

#include "core/plugin/description.hpp"

namespace tombola {

inline constexpr int plugin_contract = 1;

Plugin read_manifest(const std::shared_ptr<const Source>& source);

}  // namespace tombola
