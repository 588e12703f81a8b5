// A results file as one HTML page, which has no script and loads nothing.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

/// `log` opens histograms on a log scale.
std::string report_page(std::span<const Outcome> outcomes, bool log);

}  // namespace tombola
