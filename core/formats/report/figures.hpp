// The figures of a report. Each is markup, and is empty if there is nothing to draw.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola::report {

/// The page has styles s0 to s7.
inline constexpr std::size_t most_series = 8;

// estimates.cpp
/// The items of a vector output, with their intervals.
std::string items_figure(const Result& result);
std::string sensitivity_figure(const Result& result);
std::string convergence_figure(const Result& result, const Result& history);

// sweep.cpp
/// An output against the last name that is swept.
std::string sweep_figure(std::span<const Outcome> outcomes, const std::string& output);

// distributions.cpp
/// On both scales, with a switch that starts at `log`.
std::string histogram_figure(const Result& histogram, bool log);
std::string null_figures(const Result& result, const Result& history);

}  // namespace tombola::report
