// A histogram as a UHI group, which boost-histogram and hist can load.
#pragma once

#include "core/formats/fields.hpp"

namespace tombola {

void write_uhi(hid_t group, const Result& histogram, Scales& scales);
/// Renames the fields that were read from a UHI group's `storage` to `slots` and `variances`. Any
/// other result is left as it is.
void name_uhi_fields(Result& result);

}  // namespace tombola
