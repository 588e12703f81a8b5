// A histogram as a UHI group, which boost-histogram and hist can load.
#pragma once

#include "core/results/fields.hpp"

namespace tombola {

void write_uhi(hid_t group, const Result& histogram, Scales& scales);
/// Gives the fields that were read from the group's storage their own names again.
void name_uhi_fields(Result& histogram);

}  // namespace tombola
