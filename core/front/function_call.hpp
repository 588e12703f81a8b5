// A formula's call of a function plugin.
#pragma once

#include "core/front/planning.hpp"

namespace tombola {

Term call_function_plugin(Planning& planning, const Plugin& plugin, const Formula& call);

}  // namespace tombola
