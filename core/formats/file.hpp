// The results file. docs/results.md lists every path in it.
#pragma once

#include "core/outcome/outcome.hpp"
#include "core/support/files.hpp"

namespace tombola {

inline constexpr u64 format_version = 1;

/// The bytes of the file for one run, or for the points of a sweep, of which more may be to come.
std::string results_image(std::span<const Outcome> outcomes, bool more_to_come = false);

enum class Reading { results, results_and_state };
/// Fails, saying why, if the file is not a results file, is damaged, or is of a newer format.
std::vector<Outcome> read_results_file(const Path& path, Reading reading = Reading::results);

/// Its `stopped_by`, if it is a results file.
std::optional<std::string> stopped_by_of(const Path& path);

}  // namespace tombola
