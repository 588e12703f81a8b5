// A call of a model that another program computes.
#pragma once

#include "core/front/planning.hpp"

namespace tombola {

/// `entry` is null for a function that only the calling program defines.
Term call_outside_model(Planning& planning, const Entry* entry, const Formula& call);

}  // namespace tombola
