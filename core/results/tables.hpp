// An output as a table for people to read, in the terminal or in a report.
#pragma once

#include "core/run/outcome.hpp"

namespace tombola {

using TextRow = std::vector<std::string>;

struct TextTable {
  TextRow header;
  std::vector<TextRow> rows;
  /// How many more rows there are.
  std::size_t left_out = 0;
};

/// At most `most` rows; for p-values, the smallest. Not for histograms.
TextTable table_of(const Result& result, std::size_t most);

/// Columns lined up, two spaces apart.
std::string aligned(const std::vector<TextRow>& rows, int indent);

/// "1,000 used, 24 invalid", unless every sample was used.
std::string usage_text(const Result& result, u64 samples);
/// "k = 2, n = 10"
std::string swept_text(const Outcome& outcome);
/// "16,777,216 samples from halton in 16 replicates, seed 0"
std::string sampling_text(const Outcome& outcome);
/// What a reader must know before trusting the numbers, such as that the run is unfinished.
std::vector<std::string> caveats(const Outcome& outcome);

}  // namespace tombola
